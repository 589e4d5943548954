"""Other people's models as engines: NLLB and M2M100, Marian, and T5. Each has its own way to be told the languages."""

import re
import threading
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from ..data.languages import drop_needless_scripts, meanings
from ..model.abilities import Abilities
from ..model.engine import Engine, Hypothesis, Ids, Request
from ..model.errors import UsageError
from ..model.torch_engine import generate, log_probabilities
from .folders import ModelFolder, model_path
from .networks import on_device

BATCH_SIZE = 16
MAX_SOURCE_TOKENS = 150


def _by_our_code(labels: Iterable[str]) -> dict[str, str]:
    """`{"lug": "lug_Latn"}`. A label that names no one language is left out."""
    known = {label: codes[0] for label in labels if len(codes := meanings(label)) == 1}
    return dict(zip(drop_needless_scripts(list(known.values())), known, strict=True))


class OtherModel(Engine):
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.generation = {**vars(model.generation_config), "num_beams": model.generation_config.num_beams or 4}
        self.lock = threading.Lock()  # a tokenizer holds its source language as state
        self.abilities = self.read_languages()

    @abstractmethod
    def read_languages(self) -> Abilities: ...

    @abstractmethod
    def prompt(self, request: Request) -> str:
        """The text to tokenise. This may also set the tokenizer's source language."""

    def first_tokens(self, target: str) -> Ids:
        """What the decoder is made to write first."""
        return []

    def fits(self, sentence: str, stretch: float = 1) -> bool:
        with self.lock:
            return len(self.tokenizer.tokenize(sentence)) < stretch * MAX_SOURCE_TOKENS

    def translate(self, requests: Sequence[Request], count: int = 1, **search: Any) -> list[list[Hypothesis]]:
        sources, found = self._sources(requests), dict[int, list[Hypothesis]]()
        order = sorted(range(len(requests)), key=lambda index: (requests[index].target, len(sources[index])))
        for target, group in groupby(order, key=lambda index: requests[index].target):
            indices, first = list(group), self.first_tokens(target)
            settings = {"num_beams": self.generation["num_beams"], **search}
            settings |= {"forced_bos_token_id": first[0], "min_length": 3} if first else {}
            for start in range(0, len(indices), BATCH_SIZE):
                batch = indices[start : start + BATCH_SIZE]
                ids = [sources[index] for index in batch]
                rows = generate(self.model, ids, self.tokenizer.eos_token_id, count, **settings)
                repeated = [row for row in ids for _ in range(count)]
                scores = [fmean(row[len(first) :]) for row in log_probabilities(self.model, repeated, rows)]
                texts = self.tokenizer.batch_decode([row[len(first) :] for row in rows], skip_special_tokens=True)
                all_of = [Hypothesis(" ".join(text.split()), score) for text, score in zip(texts, scores, strict=True)]
                found |= {index: all_of[place * count : (place + 1) * count] for place, index in enumerate(batch)}
        return [found[index] for index in range(len(requests))]

    def token_counts(self, words: list[str]) -> list[int]:
        return list(map(len, self._targets(words)))

    def _targets(self, texts: Sequence[str]) -> list[Ids]:
        with self.lock:
            return self.tokenizer(text_target=list(texts), add_special_tokens=False)["input_ids"]

    def token_scores(self, requests: Sequence[Request], translations: Sequence[str]) -> list[list[float]]:
        rows = self._targets(translations)
        firsts, eos = [self.first_tokens(request.target) for request in requests], self.tokenizer.eos_token_id
        targets = [[*first, *row, eos] for first, row in zip(firsts, rows, strict=True)]
        return [row[len(firsts[0]) :] for row in log_probabilities(self.model, self._sources(requests), targets)]

    def _sources(self, requests: Sequence[Request]) -> list[Ids]:
        with self.lock:
            return [self.tokenizer(self.prompt(request), verbose=False)["input_ids"] for request in requests]


class M2M100(OtherModel):
    """The source and the target each start with their language's token. NLLB is this network, with other codes."""

    def read_languages(self) -> Abilities:
        if not (ids := getattr(self.tokenizer, "lang_code_to_id", None)):
            added = self.tokenizer.get_added_vocab()
            ids = {token: index for token, index in added.items() if re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", token)}
        self.labels = _by_our_code(ids)
        self.ids = {code: ids[label] for code, label in self.labels.items()}
        self.tokenizer.tgt_lang = next(iter(ids), None)  # `text_target` needs one, though we add the token ourselves
        return Abilities(sorted(self.labels), needs_source=True)

    def prompt(self, request: Request) -> str:
        self.tokenizer.src_lang = self.labels[str(request.source)]
        return request.text

    def first_tokens(self, target: str) -> Ids:
        return [self.ids[target]]


class Marian(OtherModel):
    """It is never told the source. With several targets, a token such as `>>lug<<` at the start chooses one."""

    def read_languages(self) -> Abilities:
        self.labels = _by_our_code(token[2:-2] for token in self.tokenizer.supported_language_codes)
        sides = (self.tokenizer.source_lang, self.tokenizer.target_lang)
        sources, targets = (list(_by_our_code(re.split("[+_]", side or ""))) for side in sides)
        targets = list(self.labels) or targets
        languages = sorted({*sources, *targets} - {"mul"})
        if not sources or "mul" in sources:  # a family of languages, whose members the folder does not list
            return Abilities(targets, any_source=True)
        return Abilities(languages, [f"{a}-{b}" for a in sources for b in targets if a != b])

    def prompt(self, request: Request) -> str:
        return f">>{self.labels[request.target]}<< {request.text}" if self.labels else request.text


class T5(OtherModel):
    """Its config lists the words that ask for each task, such as "translate English to German: "."""

    def read_languages(self) -> Abilities:
        self.prefixes = {}
        for task, settings in (getattr(self.model.config, "task_specific_params", None) or {}).items():
            pair = re.fullmatch("translation_(.+)_to_(.+)", task)
            if pair and len(codes := _by_our_code(pair.groups())) == 2:
                self.prefixes["-".join(codes)] = settings["prefix"]
        languages = sorted({language for direction in self.prefixes for language in direction.split("-")})
        return Abilities(languages, list(self.prefixes), needs_source=True)

    def prompt(self, request: Request) -> str:
        return self.prefixes[f"{request.source}-{request.target}"] + request.text


FAMILIES: dict[str, type[OtherModel]] = {"m2m_100": M2M100, "nllb-moe": M2M100, "marian": Marian, "t5": T5}


def load_other_model(folder: ModelFolder, device: str | None) -> OtherModel:
    if (family := FAMILIES.get(str(folder.config.get("model_type")))) is None:
        raise UsageError(f"{folder.name} is not a salt_transformer model, nor one of NLLB, M2M100, Marian and T5.")
    name = str(model_path(folder.name)) if model_path(folder.name).exists() else folder.name
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=False, use_safetensors=True)
    except Exception as error:  # a missing library or file, the network, or whatever a damaged file leads to
        cause = " ".join(str(error).split())[:300]
        raise UsageError(f"Could not open the model {folder.name}: {cause} Its weights must be safetensors.") from error
    engine = family(on_device(model, device), tokenizer)
    if not engine.abilities.languages:
        raise UsageError(f"{folder.name} does not say which languages it translates, in its config or its tokenizer.")
    return engine
