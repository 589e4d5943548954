"""`Translator`: the way to translate from Python, and what the command stands on."""
