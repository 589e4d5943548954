"""Read Parquet."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from ...limits import LARGEST_UNPACKED
from ...model.errors import UsageError
from ..rows import Record


def read_parquet(path: Path) -> Iterator[Record]:
    try:
        with ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if any(group.total_byte_size > LARGEST_UNPACKED for group in groups):
                raise UsageError(
                    f"{path} has a row group of over {LARGEST_UNPACKED // 10**6:,} MB. "
                    "Save it again with a smaller row_group_size."
                )
            rows = (row for batch in file.iter_batches(batch_size=64) for row in batch.to_pylist())
            for number, row in enumerate(rows, start=1):
                yield f"{path}, row {number}", row
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise UsageError(f"{path} is not a whole Parquet file ({error}). Copy or save it again.") from error
