"""From a corpus to examples: the vocabulary, the tokenised pairs, and their varied and masked forms."""
