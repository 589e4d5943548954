"""Write 2,000 English-Runyankole pairs, and SALT's dev split for them: python new_language_data.py SALT OUTPUT"""

import sys
from pathlib import Path

from salt_transformer import load_corpus

PAIRS = 2000


def write_pairs(salt: str, output: Path) -> None:
    corpus = load_corpus(salt, languages="eng,nyn")
    output.mkdir()
    corpus["train"].shuffle(seed=0).select(range(PAIRS)).to_json(output / "train.jsonl")
    corpus["dev"].to_json(output / "dev.jsonl")


if __name__ == "__main__":
    write_pairs(sys.argv[1], Path(sys.argv[2]))
