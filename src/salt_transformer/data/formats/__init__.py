"""A reader for each kind of file. Each yields records: where a row is, and its cells by header."""
