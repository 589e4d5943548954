"""What the tabs share."""

import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from ...model.errors import UsageError

# White on Gradio's own orange has a contrast of 2.8 to 1, and its Copy button is too small for a finger.
STYLE = """<style>
button.primary, button.primary:hover { background: #9a3412 !important; color: #fff !important; }
button[aria-label^="Cop"] { min-width: 44px !important; min-height: 44px !important; }
#attention .scrolls { overflow-x: auto; background: #fff; }
#attention img { max-width: none; }
</style>"""
_IN_THE_PAGES_TERMS = {
    r"give --join-lines \(in Python, join_lines=True\)": "tick Join lines",
    r"Copy its text into .* --join-lines": "Paste its text under Translate, and tick Join lines",
    r"as --column \(in Python, column\)": "under Column",
    r"--column is for (.*?)\..*": r"Column is for \1. Leave it empty.",
    r"Give --from \(in Python, src_lang\)": "Choose it under From",
    r",? and give that( as --input)?": "",
}


def note_box(gr: Any, label: str = "Note") -> Any:
    return gr.Textbox(label=label, interactive=False, visible="hidden", max_lines=8)


def shown(gr: Any, text: str) -> Any:
    """For a `note_box`."""
    return gr.update(value=text, visible=bool(text) or "hidden")


def answer(
    gr: Any, events: Sequence[Any], work: Callable[..., Sequence[Any]], inputs: list[Any], outputs: list[Any], note: Any
) -> list[Any]:
    """On each event, show the results of `work`, and in `note` a mistake or the warnings."""

    def respond(*values: Any) -> tuple[Any, ...]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", UserWarning)
            try:
                results = work(*values)
                message = " ".join(dict.fromkeys(str(warning.message) for warning in caught))
            except UsageError as error:
                results, message = [None] * len(outputs), str(error)
        for theirs, ours in _IN_THE_PAGES_TERMS.items():
            message = re.sub(theirs, ours, message)
        return *results, shown(gr, message)

    # One at a time, because warnings belong to the whole process.
    options = {"concurrency_id": "model", "trigger_mode": "always_last", "api_visibility": "private"}
    return [event(respond, inputs, [*outputs, note], **options) for event in events]
