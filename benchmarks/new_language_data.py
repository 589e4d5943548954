"""Write 2,000 English-Runyankole pairs, and SALT's dev split for them: python new_language_data.py SALT OUTPUT"""

import sys
from pathlib import Path

from salt_transformer import load_corpus


def write_pairs(salt: str, output: Path, language: str = "nyn", pairs: int = 2000) -> None:
    corpus = load_corpus(salt, languages=f"eng,{language}")
    output.mkdir(parents=True)
    corpus["train"].shuffle(seed=0).select(range(pairs)).to_json(output / "train.jsonl")
    corpus["dev"].to_json(output / "dev.jsonl")


if __name__ == "__main__":
    write_pairs(sys.argv[1], Path(sys.argv[2]))
