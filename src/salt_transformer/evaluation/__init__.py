"""Score a translator against reference translations."""
