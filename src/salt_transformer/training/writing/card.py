"""The model card of a finished run, and the licence and credits that pass from one model to the next."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCard, ModelCardData
from huggingface_hub.errors import EntryNotFoundError

from ...data import salt
from ...data.languages import without_script
from ...data.parts import Source
from ...data.trained_rows import PRIVATE
from ...model.configuration_salt import SaltConfig
from ...model.errors import UsageError
from ...model.tokenization_salt import SaltTokenizer
from ..objectives.objective import Objective
from .edits import update_text

CARD = "README.md"
_AS_WRITTEN = f"{PRIVATE}/card_as_written.md"
Terms = dict[str, Any]  # "credits", paragraphs of Markdown, and the licence's fields as a card has them

SALT_TERMS: Terms = {"license": salt.LICENSE, "credits": [salt.CREDIT]}
_LICENCE = ("license", "license_name", "license_link")
_NAMING_LINE = re.compile(rb'^name = ".*"(?=\r?$)', re.MULTILINE)
_CREDITS = re.compile(r"^## Credits[ \t]*\n(.*?)(?=^##? |\Z)", re.MULTILINE | re.DOTALL)


def inherited_terms(kind: str, path: Path, config: SaltConfig) -> Terms:
    """From the card of a base model, which its owner may have edited, and else from its config."""
    recorded = config.terms or {}
    if kind == "bundled" or (kind == "folder" and not (path / CARD).is_file()):
        return recorded
    try:
        card = ModelCard.load(path / CARD if kind == "folder" else path.as_posix(), ignore_metadata_errors=True)
    except EntryNotFoundError:
        return recorded
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise UsageError(f"Could not read the licence in the {CARD} of {path}. Correct that file: {error}") from error
    return _merge(stated_terms(card), recorded)


def stated_terms(card: ModelCard) -> Terms:
    section = _CREDITS.search(card.text.replace("\r\n", "\n"))
    paragraphs = section[1].split("\n\n") if section else []
    stated = {name: card.data.get(name) for name in _LICENCE if card.data.get("license") and card.data.get(name)}
    return stated | {"credits": [text.strip() for text in paragraphs if text.strip()]}


def terms_of(sources: Sequence[Source], inherited: Terms) -> Terms:
    return _merge(inherited, SALT_TERMS if any(map(salt.is_salt, sources)) else {})


def _merge(first: Terms, second: Terms) -> Terms:
    """The first licence that is stated, and all the credits."""
    licence = first if first.get("license") else second
    credits = list(dict.fromkeys([*first.get("credits", []), *second.get("credits", [])]))
    return {name: licence[name] for name in _LICENCE if licence.get(name)} | {"credits": credits}


def describe_sources(sources: Sequence[Source]) -> list[str]:
    """A file or folder goes by its last name, since the card may be published."""
    paths = [Path(source).expanduser() for source in sources]
    return [path.resolve().name if path.exists() else path.as_posix() for path in paths]


def _naming_line(model: str) -> str:
    return f"name = {json.dumps(model, ensure_ascii=False)}"


def _data_id(name: str) -> str:
    """The Hub refuses a card whose data set has an id that is not like `owner/name`."""
    return name if re.fullmatch(r"(?:[\w-]+/)?[\w.-]+", name, re.ASCII) else re.sub(r"[^A-Za-z\d._]+", "-", name)


def for_the_hub(card: bytes, model: str) -> bytes:
    """The card, with its example loading `model`, and with data ids that the Hub accepts."""
    card = _NAMING_LINE.sub(lambda _: _naming_line(model).encode(), card, count=1)
    try:
        parsed = ModelCard(card.decode("utf-8-sig"))
    except (ValueError, yaml.YAMLError):  # the Hub will say what is wrong with it
        return card
    results = parsed.data.get("eval_results") or []
    wrong = [result for result in results if _data_id(result.dataset_type) != result.dataset_type]
    for result in wrong:
        result.dataset_type = _data_id(result.dataset_type)
    return parsed.content.encode() if wrong else card


def remember_card(folder: Path, objective: Objective, record: dict[str, Any]) -> None:
    """Before a finished run is extended, note what we wrote in its card, to tell that from its owner's edits."""
    (folder / PRIVATE).mkdir(exist_ok=True)
    (folder / _AS_WRITTEN).write_text(_card(folder, objective, record), encoding="utf-8")


def write_card(folder: Path, objective: Objective, record: dict[str, Any]) -> None:
    old = (folder / _AS_WRITTEN).read_text(encoding="utf-8") if (folder / _AS_WRITTEN).is_file() else ""
    update_text(folder / CARD, old, _card(folder, objective, record))
    (folder / _AS_WRITTEN).unlink(missing_ok=True)


def _card(folder: Path, objective: Objective, record: dict[str, Any]) -> str:
    config, languages = SaltConfig.from_pretrained(folder), SaltTokenizer.from_pretrained(folder).languages
    init, name, terms = record["init"], folder.resolve().name, record["terms"]
    licence = terms.get("license_name") or terms.get("license")
    metadata = ModelCardData(
        language=list(dict.fromkeys(map(without_script, languages))),
        **{field: terms.get(field) for field in _LICENCE},
        library_name="transformers",
        pipeline_tag=objective.head,
        tags=["salt_transformer", *(config.trained_heads or [])],
        base_model=init["name"] if init and init["kind"] == "hub" else None,
        model_name=name,
        eval_results=_eval_results(record, objective),
    )
    stale = config.stale_directions
    origin = f"from the model {_code(init['name'])}" if init else "from scratch"
    sections = [
        f"---\n{metadata.to_yaml()}\n---",
        f"# {_code(name)}",
        f"A Transformer {objective.product} for {', '.join(languages)}, "
        f"trained {origin} with salt_transformer {record['versions']['salt_transformer']}.",
        *_usage(name, objective.example(record["best"])),
        "## Scores",
        *objective.explain_scores(record),
        "## Limits",
        " ".join(["It knows only the kind of text that it was trained on.", *objective.limits(config)]),
        *([f"Not retrained, and so perhaps forgotten: {', '.join(stale)}."] if stale else []),
        *_training(record),
        "## Licence",
        f"The weights are under {_code(str(licence))}." if licence else "None is stated yet.",
        "The code in this folder is under Apache-2.0.",
        *(["## Credits", *terms["credits"]] if terms["credits"] else []),
    ]
    return "\n\n".join(sections) + "\n"


def _eval_results(record: dict[str, Any], objective: Objective) -> list[EvalResult]:
    task, scores = objective.head, objective.figures(record["best"])
    data = ", ".join(record["sources"])
    dataset = _data_id(data), f"{data} (a sample of dev)"
    return [
        EvalResult(task, *dataset, metric, round(value, 2), dataset_config=name, dataset_split="dev")
        for name, metric, value in scores
    ]


def _usage(name: str, call: str) -> list[str]:
    return [
        "## Use",
        f"```python\nimport salt_transformer\nfrom transformers import pipeline\n\n{_naming_line(name)}\n{call}\n```",
        "Without the package, leave out its import and give `pipeline` the argument `trust_remote_code=True`. "
        "That runs the Python files in this folder, so read them first.",
    ]


def _training(record: dict[str, Any]) -> list[str]:
    counts = record["data"]
    amount = " and ".join(f"{counts[unit]:,} {unit}" for unit in ("sentences", "pairs") if counts.get(unit))
    back, teacher = counts.get("back_translated_pairs"), record.get("teacher")
    ends = record["best"].get("mean_of")
    return [
        "## Training",
        f"{amount} from {', '.join(map(_code, record['sources']))}. {record['steps']:,} steps in "
        f"{record['minutes']:.1f} minutes, on {record['device']} in {record['precision']}, by this recipe:",
        f"```yaml\n{yaml.safe_dump(record['recipe'], sort_keys=False)}```",
        *([f"It also learnt from {back:,} pairs that it back-translated."] if back else []),
        *([f"Its weights are the mean of those that its last {len(ends)} stages ended with."] if ends else []),
        *([f"The text was translated by {_code(teacher)}, whose terms may apply too."] if teacher else []),
    ]


def _code(text: str) -> str:
    """A user's name for something, as a code span, so that it is never read as Markdown or HTML."""
    text = " ".join(text.split())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
