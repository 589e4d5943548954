"""Counts of sentences, in the words that the command and the demo share."""


def counted(sentences: int) -> str:
    return f"{sentences:,} sentence{'s' * (sentences != 1)}"


def doubts_in_words(doubtful: int, sentences: int) -> str:
    return f"{doubtful:,} of {counted(sentences)} need{'s' * (1 in (doubtful, sentences))} a person's check."
