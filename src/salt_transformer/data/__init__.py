"""From what users have to one multi-way corpus: a row for each sentence, and a column for each language."""
