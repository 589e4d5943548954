"""How soon is input past each limit refused, and how does a line with no full stop scale? For Linux.

python benchmarks/limits.py
"""

import resource
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow
from common import print_table
from pyarrow import parquet

from salt_transformer import Translator, load_corpus
from salt_transformer.documents.text import read_blocks
from salt_transformer.limits import DEEPEST_XML, LARGEST_UNPACKED, LONGEST_LINE
from salt_transformer.model.errors import UsageError

MEMORY_CAP = 4 * 10**9
MEGABYTE = "a" * 10**6


def past_the_limits(folder: Path) -> Iterator[tuple[str, Path]]:
    for name, start in {
        "line.txt": "",
        "line.csv": "eng,lug\n",
        "line.jsonl": '{"eng": "',
        "line.tmx": "<tmx>",
    }.items():
        (folder / name).write_text(start + "a" * 10 * LONGEST_LINE)
        yield "A line ten times too long", folder / name
    (folder / "deep.tmx").write_text("<a>" * 10_000 * DEEPEST_XML)
    yield "Nesting", folder / "deep.tmx"
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    (folder / "entities.tmx").write_text(f'<!DOCTYPE tmx [<!ENTITY e0 "a">{entities}]><tmx>&e12;</tmx>')
    yield "Entities", folder / "entities.tmx"

    megabytes = LARGEST_UNPACKED // 10**6 + 1
    with zipfile.ZipFile(folder / "large.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(megabytes):
            archive.writestr(f"xl/worksheets/sheet{number}.xml", MEGABYTE)
    yield "Unpacked size", folder / "large.xlsx"
    table = pyarrow.concat_tables([pyarrow.table({"eng": [MEGABYTE]})] * megabytes)
    parquet.write_table(table, folder / "large.parquet", use_dictionary=False)
    yield "Unpacked size", folder / "large.parquet"


def refusal(path: Path) -> list[str]:
    started = time.monotonic()
    try:
        list(read_blocks(path)) if path.suffix == ".txt" else load_corpus(path)
    except UsageError as error:
        return [f"{time.monotonic() - started:.2f}", str(error).replace(str(path), path.name)]
    raise SystemExit(f"{path.name} was not refused.")


def main() -> None:
    with TemporaryDirectory() as name:
        files = list(past_the_limits(Path(name)))
        before = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, before[1]))
        print_table(["Limit", "Seconds", "Message"], [[limit, *refusal(path)] for limit, path in files])

        translator, rows = Translator(beams=1), []
        crops = ["beans", "maize", "millet", "cassava", "rice", "coffee", "cotton", "bananas", "yams", "tea"]
        line = "".join(f"we planted {crops[int(digit)]} and " for number in range(20_000) for digit in str(number))
        for size in (250_000, 500_000, 1_000_000):
            started = time.monotonic()
            translator.translate(line[:size], tgt_lang="lug")
            rows.append([f"{size:,}", f"{time.monotonic() - started:.1f}"])
        print_table(["Characters in one line", "Seconds"], rows)


if __name__ == "__main__":
    main()
