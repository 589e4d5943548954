"""From a corpus to a model folder. `run.py` gives the order, and each folder holds one stage of it:

`recipe.py` and `defaults.py`, then `preparing/`, `weights/`, `objectives/`, `loop/` and `writing/`.

`stages.py` runs the loop, and `teaching.py` and `back_translation.py` make pairs of text in one language.
"""
