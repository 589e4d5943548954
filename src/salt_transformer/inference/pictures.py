"""Draw attention as a grid of words."""

import math
import warnings
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model.errors import UsageError
from .attention_map import KINDS, AttentionMap
from .extras import require

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg")
CELL, LETTER = 0.3, 0.085  # inches
LONGEST_LABEL = 28
_AXES = {"cross": ("Source", "Translation"), "encoder": ("Looked at", "Looking"), "decoder": ("Looked at", "Looking")}


def draw_attention(
    attention: AttentionMap, layer: int | None = None, heads: bool = False, most_across: int = 4
) -> "Figure":
    """`layer` counts from 1, and the default is the mean of all. `heads` draws each head, in place of their mean."""
    layers = len(attention.weights)
    if layer is not None and not 1 <= layer <= layers:
        raise UsageError(f"There is no layer {layer}. This attention has layers 1 to {layers}.")
    weights = attention.weights.mean(0) if layer is None else attention.weights[layer - 1]
    panels = weights if heads else weights.mean(0, keepdim=True)
    rows, columns = ([_shortened(word) for word in words] for words in (attention.rows, attention.columns))
    style = {"parse_math": False, "usetex": False, "family": _fonts_for("".join(rows + columns))}  # $5 or $6 is text

    across = min(len(panels), most_across)
    down = math.ceil(len(panels) / across)
    width = across * (CELL * len(columns) + 0.2) + LETTER * max(map(len, rows)) + 1.4
    height = down * (CELL * len(rows) + 0.3) + 0.75 * LETTER * max(map(len, columns)) + 0.9
    figure = require("matplotlib.figure", "plot").Figure((max(width, 4.0), height), dpi=120, layout="compressed")
    grid = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).flatten()
    for number, (axes, panel) in enumerate(zip(grid, panels, strict=False), 1):
        image = axes.imshow(panel.numpy(), cmap="Blues", vmin=0, vmax=float(panels.max()))
        axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right", rotation_mode="anchor", **style)
        axes.set_yticks(range(len(rows)), rows, **style)
        axes.set_title(f"Head {number}" if heads else "", size="medium")
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    figure.colorbar(image, ax=grid)
    grid[-across].set_xlabel(_AXES[attention.kind][0])
    grid[0].set_ylabel(_AXES[attention.kind][1])
    figure.suptitle(f"{KINDS[attention.kind]}, " + ("mean of the layers" if layer is None else f"layer {layer}"))
    return figure


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"Can't tell what kind of picture {path} is. End its name with {' or '.join(FORMATS)}.")
    require("matplotlib", "plot")


def render(figure: "Figure", suffix: str) -> bytes:
    file = BytesIO()
    settings = {"svg.fonttype": "none", "svg.hashsalt": ""}  # text that a viewer draws in any script, and fixed ids
    metadata = {"Date": None} if suffix.lower() == ".svg" else None  # the same picture is then the same file
    with require("matplotlib", "plot").rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `_fonts_for` has said so, once
        figure.savefig(file, format=suffix.lower().lstrip("."), bbox_inches="tight", metadata=metadata)
    return file.getvalue()


def _shortened(word: str) -> str:
    word = "".join(character for character in word if character.isprintable() or character in "\u200c\u200d")
    return word if len(word) <= LONGEST_LABEL else word[: LONGEST_LABEL - 1] + "…"


def _fonts_for(text: str) -> list[str]:
    """matplotlib's own font has ŋ and ꞌ. Other scripts need one of the machine's."""
    manager: Any = require("matplotlib.font_manager", "plot")
    families, missing = [], set(map(ord, text))
    for font in sorted(manager.fontManager.ttflist, key=lambda font: (font.name != "DejaVu Sans", font.name)):
        is_plain = font.weight == 400 and font.style == "normal" and "Last Resort" not in font.name
        if missing and is_plain and (found := missing & manager.get_font(font.fname).get_charmap().keys()):
            families.append(font.name)
            missing -= found
    if missing:
        lacking = "".join(sorted(map(chr, missing))[:10])
        warnings.warn(f"No font here has {lacking}, so a PNG shows boxes. Install one, or draw an SVG.", stacklevel=1)
    return [*families, "sans-serif"]
