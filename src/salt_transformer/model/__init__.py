"""The network, its tokenizer and its pipeline.

This folder is flat, and imports only its siblings, the standard library, torch, transformers and what those
install, because that is all that the Hub's remote code may do.
"""
