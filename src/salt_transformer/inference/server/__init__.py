"""`serve`: LibreTranslate's API."""
