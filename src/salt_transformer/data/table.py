"""A corpus's columns, read a little at a time, and kept on disk so that a large one takes little memory."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset

from .mapping import memory_map

Table = Mapping[str, Sequence[str]]  # a column of cells for each language; "" where there is no translation
CHUNK = 5000  # rows in memory at a time


class _Column(Sequence[str]):
    def __init__(self, cells: pa.ChunkedArray) -> None:
        self.cells = cells

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: Any) -> Any:
        return self.cells[index].to_pylist() if isinstance(index, slice) else self.cells[index].as_py()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), CHUNK):
            yield from self[start : start + CHUNK]


def as_table(rows: Dataset) -> Table:
    """A view of a split that `load_corpus` made."""
    return {language: _Column(rows.data.column(language)) for language in rows.column_names}


def cell_sizes(column: Sequence[str]) -> np.ndarray:
    """The characters in each cell, and 0 for a blank one."""
    return np.fromiter((0 if cell.isspace() else len(cell) for cell in column), np.int32, len(column))


class DatasetWriter:
    """Rows in, a memory-mapped `Dataset` out. The file has no name, so even a killed run leaves nothing behind."""

    def __init__(self, languages: Sequence[str]) -> None:
        self.schema = pa.schema(dict.fromkeys(languages, pa.string()))
        self.file = TemporaryFile()  # noqa: SIM115 (`finish` closes it)
        self.writer = pa.ipc.new_stream(self.file, self.schema)
        self.rows: list[Mapping[str, str]] = []

    def add(self, row: Mapping[str, str]) -> None:
        self.rows.append(row)
        if len(self.rows) == CHUNK:
            self._write()

    def _write(self) -> None:
        columns = [[row.get(language, "") for row in self.rows] for language in self.schema.names]
        self.writer.write(pa.record_batch(columns, schema=self.schema))
        self.rows = []

    def finish(self) -> Dataset:
        self._write()
        self.writer.close()
        with self.file:
            table = pa.ipc.open_stream(pa.py_buffer(content := memory_map(self.file))).read_all()
        return Dataset(table, fingerprint=hashlib.sha256(content).hexdigest()[:16])


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of each table in turn, with empty cells for the languages that it lacks."""
    columns: dict[str, list[pa.Array]] = {language: [] for table in tables for language in table}
    for table in tables:
        blank = pa.repeat("", len(next(iter(table.values()))))
        for language, chunks in columns.items():
            column = table.get(language, blank)
            chunks += column.cells.chunks if isinstance(column, _Column) else [pa.array(column, pa.string())]
    return {language: _Column(pa.chunked_array(chunks, pa.string())) for language, chunks in columns.items()}
