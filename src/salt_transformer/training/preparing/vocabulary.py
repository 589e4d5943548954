"""Learn one subword vocabulary for all of a corpus's languages."""

import json
import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from ...data.table import Table
from ...model.engine import language_tag
from ...model.tokenization_salt import SaltTokenizer, template

_CONTROL = ["<pad>", "<s>", "</s>"]  # ids 0, 1 and 2, as SaltConfig expects
_MASK = "[MASK]"
_INVISIBLE = "[\u00ad\u200b\u2060\ufeff]"  # such as a soft hyphen
_BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
MOST_SENTENCES = 50_000  # of each language. More hardly change a vocabulary of a few thousand tokens.


def sample_texts(table: Table, most: int = MOST_SENTENCES) -> list[str]:
    """The sentences to learn a vocabulary from, spread evenly over each column."""
    texts: list[str] = []
    for column in table.values():
        stride = math.ceil(sum(map(bool, column)) / most) or 1
        texts += islice(filter(None, column), 0, None, stride)
    return texts


def train_tokenizer(texts: Sequence[str], languages: Sequence[str], vocab_size: int) -> SaltTokenizer:
    """BPE of at most `vocab_size` tokens. A character outside the vocabulary is spelt in bytes, so none is unknown."""
    tags = [language_tag(language) for language in languages]
    reserved = [*_CONTROL, _MASK, *tags, *_BYTES]
    most_characters = max(vocab_size - len(reserved), 2) * 3 // 4  # a script of thousands leaves room for merges
    trainer = trainers.BpeTrainer(
        vocab_size=vocab_size,
        special_tokens=reserved,
        min_frequency=2,
        limit_alphabet=most_characters,
        initial_alphabet=_commonest_characters(texts, most_characters),
        show_progress=False,
    )
    learner = _with_text_rules(models.BPE())
    learner.train_from_iterator(texts, trainer)

    # The trainer can only reserve the bytes as special tokens, which decoding would skip. Make them plain ones.
    learnt = json.loads(learner.to_str())["model"]
    merges = [tuple(merge) for merge in learnt["merges"]]
    backend = _with_text_rules(models.BPE(learnt["vocab"], merges, byte_fallback=True))
    backend.post_processor = template(_CONTROL.index("</s>"))
    return wrap(backend, languages)


def wrap(backend: Tokenizer, languages: Sequence[str]) -> SaltTokenizer:
    return SaltTokenizer(
        tokenizer_object=backend,
        languages=languages,
        pad_token="<pad>",
        bos_token="<s>",
        eos_token="</s>",
        mask_token=AddedToken(_MASK, lstrip=True, special=True, normalized=False),
        extra_special_tokens=[language_tag(language) for language in languages],
        model_max_length=512,
    )


def _commonest_characters(texts: Sequence[str], most: int) -> list[str]:
    """Which to keep, if they do not all fit. Left to itself, the trainer breaks ties differently each time."""
    counts = Counter(unicodedata.normalize("NFC", "".join(texts)))
    if len(counts) < most:
        return []
    return ["▁", *sorted(counts, key=lambda character: (-counts[character], character))[: most - 1]]


def _with_text_rules(model: models.Model) -> Tokenizer:
    """The only place where text is normalised, for training and translating alike."""
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.Replace(Regex(f"\\A{_INVISIBLE}+"), " "),  # or the first word would not count as the first
            normalizers.Replace(Regex(_INVISIBLE), ""),
            normalizers.NFC(),
            normalizers.Replace(Regex("[’‘ꞌꞋʼ]"), "'"),
            normalizers.Replace(Regex("[“”„]"), '"'),
            normalizers.Replace(Regex(r"\s+"), " "),
            normalizers.Strip(left=False),  # after a mask, a space starts a word, and a mark without one does not
        ]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Metaspace(prepend_scheme="first"),
            # A token is part of a word, one digit, or one mark. The apostrophe is a letter, as it is in Lugbara.
            pre_tokenizers.Split(Regex("▁?(?:[\\p{L}\\p{M}'\u200c\u200d]+|[^▁])"), behavior="isolated"),
        ]
    )
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", left=1)]
    )
    return tokenizer
