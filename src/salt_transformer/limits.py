"""The most that is read. Each is far above real use, and makes a damaged or hostile file fail quickly."""

LONGEST_LINE = 10_000_000  # characters, in a line or a cell
LARGEST_UNPACKED = 1_000_000_000  # bytes, of a workbook, a Word file or of a Parquet file's row group
DEEPEST_XML = 100  # elements inside one another
LARGEST_DOCUMENT = 200_000_000  # bytes, of a file to translate that has to be held whole
