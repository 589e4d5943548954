"""A recipe: every setting of a training run."""

import difflib
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from ..model.errors import UsageError


def _not_yes_or_no(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


Count = Annotated[int, Field(gt=0), BeforeValidator(_not_yes_or_no)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_not_yes_or_no)]
Share = Annotated[float, Field(ge=0, lt=1), BeforeValidator(_not_yes_or_no)]


class Recipe(BaseModel):
    """docs/training.md describes each field. `defaults.py` fits some of them to the corpus, device and budget.

    A stored run that lacks a field resumes with its default here, so that of a new field must change nothing.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    minutes: Positive | None = None
    steps: Count | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    directions: Literal["auto", "all"] | Annotated[list[str], Field(min_length=1)] = "auto"
    non_english_share: Annotated[Positive, Field(le=1)] = 1.0
    balance: Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_yes_or_no)] = 0.0
    source_weights: list[Annotated[float, Field(ge=0, le=100), BeforeValidator(_not_yes_or_no)]] | None = None
    phrase_weight: Annotated[Positive, Field(le=100)] = 1.0
    rehearsal: Annotated[Share, Field(le=0.9)] = 0.0
    back_translations: Annotated[int, Field(ge=0, le=100), BeforeValidator(_not_yes_or_no)] = 0
    made_share: Annotated[Share, Field(gt=0)] = 0.6
    round_trip: Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_yes_or_no)] = 1.0
    max_tokens: Annotated[int, Field(gt=1, lt=512)] = 256

    vocab_size: Annotated[int, Field(ge=400, le=256_000)] = 4000
    d_model: Count = 256
    attention_heads: Count = 4
    encoder_layers: Count = 3
    decoder_layers: Count = 2
    ffn_dim: Count = 768
    dropout: Share = 0.0
    token_dropout: Share = 0.0
    head_start: bool = False

    batch_tokens: Count = 3000
    label_smoothing: Share = 0.1
    shortlist: Annotated[int, Field(ge=0), BeforeValidator(_not_yes_or_no)] = 0
    attention_guide: Annotated[float, Field(ge=0), BeforeValidator(_not_yes_or_no)] = 0.0
    augment_share: Share = 0.25
    masked_lm_share: Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_yes_or_no)] = 0.0
    mask_rate: Annotated[Share, Field(gt=0)] = 0.15
    learning_rate: Positive = 0.004
    muon_learning_rate: Positive = 0.01
    weight_decay: Share = 0.0
    warmup_steps: Annotated[int, Field(ge=0)] = 50
    decay_share: Annotated[float, Field(gt=0, le=1)] = 0.7
    keep_before_decay: bool = False
    precision: Literal["auto", "float32"] = "auto"

    dev_pairs: Count = 600
    patience: Count = 4
    scoring_minutes: Annotated[float, Field(ge=0), BeforeValidator(_not_yes_or_no)] = 0.0
    checkpoint_minutes: Positive = 3.0

    @property
    def budget(self) -> float:
        return self.minutes or self.steps or 0

    @model_validator(mode="after")
    def _fields_agree(self) -> "Recipe":
        if self.minutes is not None and self.steps is not None:
            raise ValueError("give minutes or steps, not both")
        if "d_model" in self.model_fields_set and (self.d_model % self.attention_heads or self.d_model % 2):
            raise ValueError(
                f"d_model ({self.d_model}) must be even, and a multiple of attention_heads ({self.attention_heads})"
            )
        return self


def validate(fields: dict[str, Any], origin: str) -> Recipe:
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        problems = dict.fromkeys(_describe(problem) for problem in error.errors())
        raise UsageError(f"Correct {origin}: {'; '.join(problems)}.") from error


def _describe(problem: Any) -> str:
    message = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:
        return message
    field = str(problem["loc"][0])
    if field == "directions":
        return "directions must be auto, all, or a list such as [eng-lug, lug-eng]"
    if problem["type"] not in ("extra_forbidden", "invalid_key"):
        return f"{field} is {problem['input']!r}, but {message[0].lower()}{message[1:]}"
    if close := difflib.get_close_matches(field.lower(), Recipe.model_fields, n=1):
        return f"'{field}' is not a field (did you mean '{close[0]}'?)"
    return f"'{field}' is not a field (the fields are {', '.join(Recipe.model_fields)})"


def read_settings(path: str | Path | None, minutes: float | None, seed: int | None) -> dict[str, Any]:
    """The fields that the user chose: those of the recipe file, and the options over them."""
    fields = {}
    if path is not None:
        fields = validate(_read_yaml(Path(path).expanduser()), f"the recipe {path}").model_dump(exclude_unset=True)
    if minutes is not None:
        fields |= {"minutes": minutes, "steps": None}
    if seed is not None:
        fields["seed"] = seed
    return validate(fields, "the options").model_dump(exclude_unset=True, exclude_none=True)


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_bytes()
        fields, document = yaml.safe_load(text), yaml.compose(text, yaml.SafeLoader)
    except OSError as error:
        raise UsageError(f"Could not read the recipe {path}: {error.strerror}. Give a YAML file.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(f"The recipe {path} is not valid YAML. Correct it: {error}") from error
    if fields is None:
        return {}
    if not isinstance(fields, dict):
        raise UsageError(f"The recipe {path} must hold a field in each line, such as `minutes: 15`.")
    names = [key.value for key, _ in document.value] if document else []
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"The recipe {path} gives '{repeated[0]}' twice. Keep one.")
    return fields
