"""A reader and writer for each kind of file to translate. Each gives segments, and takes their translations back."""
