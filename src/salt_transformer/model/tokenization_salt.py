"""Text to token ids and back, with the target language as a tag at the start of the source."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .versions import OLDEST_TRANSFORMERS  # noqa: F401 (first, as the next imports fail obscurely on an old one)

# isort: split
from tokenizers import Tokenizer
from tokenizers.processors import TemplateProcessing
from transformers import BatchEncoding, TokenizersBackend

from .detection import LANGUAGES_FILE, Detector
from .engine import language_tag
from .errors import UsageError
from .wording import WORDING_FILE, Wording

# The Rust tokenizer holds a call's template, padding and truncation as its own state, so calls take turns.
# The lock is not an attribute, because a tokenizer must pickle.
_BACKEND_LOCK = threading.RLock()


def template(eos_id: int, tag: tuple[str, int] | None = None) -> TemplateProcessing:
    """What surrounds a text: a language's tag (its spelling and id) if there is one, and the end of sentence."""
    start = [tag[0]] if tag else []
    return TemplateProcessing(
        single=[*start, "$A", "</s>"],
        pair=[*start, "$A", "</s>", "$B", "</s>"],
        special_tokens=[("</s>", eos_id), *([tag] if tag else [])],
    )


class SaltTokenizer(TokenizersBackend):
    """One subword vocabulary for all of a model's languages.

    `tokenizer(text, tgt_lang="lug")` gives `<lug> … </s>`. Without `tgt_lang`, and for `text_target`, there is no tag.
    A typed `</s>` or `<lug>` is text like any other.

    Args:
        languages: The codes that have a tag.
        tgt_lang: The target for calls that name none. It is not saved.
        languages_file: What training learnt of the languages' spelling, for `detector`.
        wording_file: What it counted of their words, for `wording`.
    """

    model_input_names = ["input_ids", "attention_mask"]
    vocab_files_names = {
        **TokenizersBackend.vocab_files_names,
        "languages_file": LANGUAGES_FILE,
        "wording_file": WORDING_FILE,
    }
    _encoding_targets = False

    def __init__(
        self,
        languages: Sequence[str] = (),
        tgt_lang: str | None = None,
        languages_file: str | None = None,
        wording_file: str | None = None,
        **kwargs: Any,
    ) -> None:
        self.detector = Detector.load(languages_file) if languages_file else None
        self.wording = Wording.load(wording_file) if wording_file else None
        self.languages = list(languages)
        self.tgt_lang = tgt_lang
        super().__init__(languages=self.languages, **{"split_special_tokens": True, **kwargs})

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        """Load `tokenizer.json` as it is. The base class would rebuild it, and lose the merges."""
        return kwargs

    def _save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        files = super()._save_pretrained(save_directory, *args, **kwargs)
        for name, counts in {LANGUAGES_FILE: self.detector, WORDING_FILE: self.wording}.items():
            path = Path(save_directory, name)
            if counts is None:
                path.unlink(missing_ok=True)  # another tokenizer's
            else:
                counts.save(path)
                files = (*files, str(path))
        return files

    def check_language(self, language: str) -> None:
        if language not in self.languages:
            raise UsageError(f"This model has no language '{language}'. Choose one of: {', '.join(self.languages)}.")

    def tag_id(self, language: str) -> int:
        """The id of the token that asks for a translation into `language`."""
        self.check_language(language)
        return self.convert_tokens_to_ids(language_tag(language))

    def __call__(self, *args: Any, **kwargs: Any) -> BatchEncoding:
        """The stock call, with `tgt_lang`: one code, or one for each text. `src_lang` is only checked."""
        with _BACKEND_LOCK:
            try:
                return super().__call__(*args, **kwargs)
            finally:
                self._switch_to_input_mode()

    def encode_plainly(self, texts: list[str]) -> list[list[int]]:
        """The ids that `text_target` gives, without the stock call's cost: there are no offsets, masks or options."""
        with self._borrowed_backend() as backend:
            return [encoding.ids for encoding in backend.encode_batch_fast(texts)]

    def _switch_to_input_mode(self) -> None:
        self._encoding_targets = False

    def _switch_to_target_mode(self) -> None:
        self._encoding_targets = True

    @contextmanager
    def _borrowed_backend(self) -> Iterator[Tokenizer]:
        """Undo a call's settings, or the next call would inherit them and `save_pretrained` would store them."""
        with _BACKEND_LOCK:
            backend = self.backend_tokenizer
            untagged = backend.post_processor
            backend.encode_special_tokens = self.split_special_tokens
            try:
                yield backend
            finally:
                backend.post_processor = untagged
                backend.encode_special_tokens = self.split_special_tokens
                backend.no_padding()
                backend.no_truncation()

    def _encode_plus(
        self,
        text: Any,
        text_pair: Any = None,
        tgt_lang: str | Sequence[str] | None = None,
        src_lang: str | None = None,
        **kwargs: Any,
    ) -> BatchEncoding:
        if src_lang is not None:
            self.check_language(src_lang)
        with self._borrowed_backend() as backend:
            target = None if self._encoding_targets else (self.tgt_lang if tgt_lang is None else tgt_lang)
            if target is None:
                if not self._encoding_targets and self.mask_token and self.mask_token in str((text, text_pair)):
                    kwargs["split_special_tokens"] = False  # fill-mask needs a typed mask to be the mask
                return super()._encode_plus(text, text_pair, **kwargs)
            if not isinstance(target, str):
                return self._encode_for_each_target(text, text_pair, target, **kwargs)
            backend.post_processor = template(self.eos_token_id, (language_tag(target), self.tag_id(target)))
            return super()._encode_plus(text, text_pair, **kwargs)

    def _encode_for_each_target(
        self, texts: Any, text_pair: Any, targets: Sequence[str], return_tensors: str | None = None, **kwargs: Any
    ) -> BatchEncoding:
        """Encode the batch for the first target, then give each row its own tag."""
        if isinstance(texts, str) or len(texts) != len(targets):
            raise UsageError("tgt_lang must be one language, or a list with one language for each text.")
        tags = [self.tag_id(target) for target in targets]
        batch = self._encode_plus(texts, text_pair, tgt_lang=targets[0], **kwargs)
        for ids, row in zip(batch["input_ids"], batch.get("overflow_to_sample_mapping", range(len(tags))), strict=True):
            if tags[0] in ids:
                ids[ids.index(tags[0])] = tags[row]
        return BatchEncoding(batch.data, tensor_type=return_tensors)

    def decode(self, token_ids: Any, *args: Any, **kwargs: Any) -> Any:
        """The text-generation pipeline decodes its new tokens alone, and appends them to the prompt. It needs the space
        before the first of them, which decoding drops. No other caller pads on the left and passes it that `None`.
        """
        text = super().decode(token_ids, *args, **kwargs)
        is_continuation = self.padding_side == "left" and kwargs.get("clean_up_tokenization_spaces", False) is None
        if is_continuation and isinstance(text, str) and isinstance(token_ids, list) and token_ids:
            return " " + text if self.convert_ids_to_tokens(max(token_ids[0], 0)).startswith("▁") else text
        return text

    def _decode(self, token_ids: int | list[int], *args: Any, **kwargs: Any) -> str:
        if isinstance(token_ids, list):
            token_ids = [token for token in token_ids if token >= 0]  # labels are padded with -100
        with _BACKEND_LOCK:
            return super()._decode(token_ids, *args, **kwargs)
