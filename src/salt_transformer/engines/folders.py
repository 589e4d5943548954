"""Find a model by the name that a user gives it, and check its files, without importing torch."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from ..model.detection import LANGUAGES_FILE, Detector
from ..model.engine import language_tag
from ..model.errors import UsageError
from ..model.stored_format import check_format
from ..model.wording import WORDING_FILE, Wording

BUNDLED_MODEL = str(Path(__file__).parents[1] / "pretrained")
EXPORT_KEY = "salt_transformer"  # in the config.json of an export, which is CTranslate2's
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
COUNT_FILES = (LANGUAGES_FILE, WORDING_FILE)  # saved with the tokenizer. A model translates without them.
REMEDY = "Give the output folder of a finished `train`, a Hub id such as owner/name, or `bundled`."
MOST_SPARE_EMBEDDINGS = 256  # a matrix may have been padded to a round size


def model_path(model: str | Path) -> Path:
    return Path(BUNDLED_MODEL if model == "bundled" else model).expanduser()


def vocabulary_hash(tokenizer: Tokenizer) -> str:
    """Tokens that a user adds later do not change it."""
    tokens = sorted(tokenizer.get_vocab(with_added_tokens=False).items())
    return hashlib.sha256(json.dumps(tokens).encode()).hexdigest()[:16]


class ModelFolder:
    """A folder, a Hub id or `bundled`. One of ours is downloaded; another's is left for transformers to fetch.

    Attributes:
        config: The fields of the model's config, and `generation` those of its generation config.
    """

    def __init__(self, model: str | Path) -> None:
        self.path = model_path(model)
        self.name = name = self.path.as_posix()
        if (self.path / "adapter_config.json").is_file():
            raise UsageError(f"{name} holds an adapter. Merge it with peft's merge_and_unload(), and save the result.")
        on_hub = not self.path.exists()
        if on_hub and (name.count("/") != 1 or Path(self.path.parts[0]).exists()):
            raise UsageError(f"There is no model folder {name}. {REMEDY}")
        if on_hub:
            self._download("config.json")
        config = self._read("config.json")
        self.is_export = EXPORT_KEY in config
        with self.explained():
            self.config: dict[str, Any] = config[EXPORT_KEY]["config"] if self.is_export else config
            self.is_ours = self.config.get("model_type") == "salt"
            if self.is_ours:
                check_format(self.config["format_version"])
                if on_hub:
                    self._download("*.json", "*.safetensors", "model.bin", "README.md")
            self.generation = config[EXPORT_KEY]["generation"] if self.is_export else {}
        if (self.path / "generation_config.json").is_file():
            self.generation = self._read("generation_config.json")

    def _download(self, *patterns: str) -> None:
        from huggingface_hub import snapshot_download  # not at the top: it is slow to import

        try:
            self.path = Path(snapshot_download(self.name, allow_patterns=list(patterns)))
        except Exception as error:  # a bad name, a refusal, or any failure of the network
            cause = " ".join(str(error).split())[:300]
            raise UsageError(f"Could not open the model {self.name}: {cause} {REMEDY}") from error

    def _read(self, file: str) -> dict[str, Any]:
        if not (self.path / file).is_file():
            raise UsageError(f"{self.name} does not hold a whole model: it has no {file}. {REMEDY}")
        with self.explained(file):
            fields = json.loads((self.path / file).read_bytes())
            if not isinstance(fields, dict):
                raise TypeError("it should hold a JSON object")
        return fields

    @contextmanager
    def explained(self, file: str = "A file") -> Iterator[None]:
        """Turn what a damaged file raises into an error that names the remedy."""
        try:
            yield
        except UsageError:
            raise
        except OSError as error:
            raise UsageError(f"Could not open the model {self.name}: {str(error).splitlines()[0]} {REMEDY}") from error
        except Exception as error:  # tokenizers raises a plain Exception, and transformers whatever the fault leads to
            cause = str(error).partition("\n")[0] if not isinstance(error, KeyError) else f"it lacks {error}"
            raise UsageError(f"{file} of {self.name} is cut short or damaged ({cause}). Copy it again.") from error

    def check_ours(self, class_name: str = "SaltForConditionalGeneration") -> None:
        """That it is a model of ours, with all that the class needs."""
        if not self.is_ours:
            raise UsageError(f"{self.name} is not a salt_transformer model. {REMEDY}")
        kinds = self.config.get("architectures") or ["model of one stack"]
        if self.config.get("is_encoder_decoder") is False and class_name not in kinds:
            raise UsageError(f"{self.name} is a {kinds[0]}, and this needs both an encoder and a decoder. {REMEDY}")

    def check_not_export(self) -> None:
        if self.is_export:
            raise UsageError(f"{self.name} is an export, which only translates. Give the model that it was made from.")

    @cached_property
    def languages(self) -> list[str]:
        fields = self._read("tokenizer_config.json")
        return fields["languages"] if isinstance(fields.get("languages"), list) else []

    def tokenizer(self) -> Tokenizer:
        """Once it is known to be this model's own."""
        self._read("tokenizer.json")
        with self.explained("tokenizer.json"):
            tokenizer = Tokenizer.from_file(str(self.path / "tokenizer.json"))
        tokenizer.encode_special_tokens = True  # a typed </s> is text
        tokenizer.no_padding()
        tokenizer.no_truncation()
        with self.explained("config.json"):
            spare = self.config["vocab_size"] - tokenizer.get_vocab_size()
            trained = {language for name in self.config.get("directions") or [] for language in name.split("-")}
        if (
            self.config.get("vocabulary_hash") not in (None, vocabulary_hash(tokenizer))
            or any(tokenizer.token_to_id(language_tag(language)) is None for language in trained | {*self.languages})
            or not trained <= {*self.languages}
            or (trained and spare > MOST_SPARE_EMBEDDINGS)
        ):
            raise UsageError(f"The tokenizer in {self.name} is another model's. Copy the whole folder again.")
        if spare < 0:
            raise UsageError(
                f"The tokenizer of {self.name} has more tokens than its model. If you added them, call "
                "model.resize_token_embeddings(len(tokenizer)), and save it again. If not, it is another model's."
            )
        return tokenizer

    def detector(self) -> Detector | None:
        with self.explained(LANGUAGES_FILE):
            return Detector.load(self.path / LANGUAGES_FILE) if (self.path / LANGUAGES_FILE).is_file() else None

    def wording(self) -> Wording | None:
        with self.explained(WORDING_FILE):
            return Wording.load(self.path / WORDING_FILE) if (self.path / WORDING_FILE).is_file() else None
