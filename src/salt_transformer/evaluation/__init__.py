"""Score a translator against reference translations, and a masked language model against the hidden words."""
