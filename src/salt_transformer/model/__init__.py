"""The network, its tokenizer and its pipeline.

The network is in these files, in the order to read them: `attention`, `positions`, `masks`, `layers`, `stacks`,
`modeling_salt`, `loss`, and the other heads in `classifier` and `causal_lm`. The rest takes text to it and back, and
`flow` gives the order of that.

This folder is flat, and imports only its siblings, the standard library, torch, transformers and what those
install, because that is all that the Hub's remote code may do.
"""
