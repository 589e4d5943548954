"""The tabs that translate a text and a file."""

import warnings
from pathlib import Path
from typing import Any, NamedTuple

from ...counts import doubts_in_words
from ...data.languages import language_name
from ...model.confidence import DOUBTFUL
from ...model.errors import UsageError
from ...model.flow import Passage, with_whole_lines
from ...model.torch_engine import TorchEngine
from ...translating.translator import Translator
from ...translating.uploads import translate_upload
from ..attention_map import LONGEST_TEXT, check_text
from .attention import attention_panel
from .parts import answer, note_box, shown

DETECT = "auto"
MOST_FILE_BYTES = 20_000_000


class Done(NamedTuple):
    """The last translation. The picture and Swap go by this, and not by what has been typed since."""

    typed: str
    target: str
    passage: Passage


def _language_lists(gr: Any, translator: Translator) -> tuple[Any, Any]:
    languages, engine = translator.languages, translator.engine
    choices = [(language_name(code), code) for code in languages]
    first, second = (engine.abilities.directions or [f"{languages[0]}-{languages[-1]}"])[0].split("-")
    sources = [("Detect", DETECT), *choices] if engine.detector else choices
    options = {"filterable": False, "min_width": 130}
    source = gr.Dropdown(sources, value=DETECT if engine.detector else first, label="From", **options)
    return source, gr.Dropdown(choices, value=second, label="To", **options)


def _given(source: str, target: str) -> str | None:
    if source == target:
        raise UsageError("Choose two different languages.")
    return None if source == DETECT else source


def _doubts(translator: Translator, done: Done) -> str:
    """Each doubtful sentence, with what it says when it is translated back."""
    lines, abilities = [], translator.engine.abilities
    for result in (result for result in done.passage.sentences if result.confidence < DOUBTFUL):
        can = result.src_lang and abilities.route(done.target, result.src_lang)
        backs = translator.translate(result.text, str(result.src_lang), done.target) if can else []
        lines += [result.text, *(f"    Translated back: {back.text}" for back in backs)]
    return "\n".join(lines)


def text_tab(gr: Any, translator: Translator) -> None:
    def translate(text: str, source: str, target: str, join_lines: bool, swapped: str | None) -> tuple[Any, ...]:
        if not text or text != swapped:  # a result may be longer than the limit, and can still go back
            check_text(text or "")
        [passage] = translator.passages(with_whole_lines([text], join_lines), target, _given(source, target))
        result, done = passage.whole(), Done(text, target, passage)
        for note in result.notes:
            warnings.warn(note, stacklevel=1)
        found = f"From {language_name(result.src_lang)}" if source == DETECT and result.src_lang else ""
        return gr.update(value=result.text, info=found), shown(gr, _doubts(translator, done)), done

    def swap(text: str, source: str, target: str, done: Done | None) -> tuple[Any, ...]:
        """The result takes the place of the text that it came from, and never of a new one."""
        result = done.passage.whole() if done and (done.typed, done.target) == (text, target) else None
        if source == DETECT:
            source = result and result.src_lang or next(code for code in translator.languages if code != target)
        text = result.text if result else text
        return text, target, source, gr.update(value="", info=""), shown(gr, ""), shown(gr, ""), None, result and text

    with gr.Tab("Translate"):
        done, swapped = gr.State(), gr.State()
        with gr.Row(equal_height=True):
            source, target = _language_lists(gr, translator)
            swapper = gr.Button("⇄ Swap", scale=0, min_width=100)
        sizes = {"lines": 3, "max_lines": 8}
        text = gr.Textbox(label="Text", info=f"Up to {LONGEST_TEXT:,} characters.", **sizes)
        join_lines = gr.Checkbox(label="Join lines that end in mid-sentence, as a PDF's do", container=False)
        note, button = note_box(gr), gr.Button("Translate", variant="primary")
        result = gr.Textbox(label="Translation", interactive=False, buttons=["copy"], **sizes)
        doubts = note_box(gr, "Sentences to check")
        changed = [text, source, target, result, doubts, note, done, swapped]
        events = [swapper.click(swap, [text, source, target, done], changed, api_visibility="private")]
        request = [text, source, target, join_lines, swapped]
        events += answer(gr, [button.click, text.submit], translate, request, [result, doubts, done], note)
        if isinstance(translator.engine, TorchEngine):
            attention_panel(gr, translator.engine, [event.then for event in events], done)
        else:
            gr.Markdown("There is no picture of attention, which an export or another family's model does not give.")


def file_tab(gr: Any, translator: Translator) -> None:
    def translate(upload: str | None, source: str, target: str, column: str) -> tuple[Any]:
        if not upload or Path(upload).stat().st_size > MOST_FILE_BYTES:
            raise UsageError(f"Choose a file of up to {MOST_FILE_BYTES // 10**6} MB.")
        path = Path(upload)
        done = translate_upload(
            translator, path.name, path.read_bytes(), target, _given(source, target), column or None
        )
        (output := path.with_name(done.name)).write_bytes(done.content)  # Gradio deletes it with its other files
        result.temp_files.add(str(output))
        warnings.warn(doubts_in_words(done.doubtful, done.sentences), stacklevel=1)
        return (str(output),)

    with gr.Tab("Translate a file"):
        with gr.Row(equal_height=True):
            source, target = _language_lists(gr, translator)
        upload = gr.File(label="Text, Word, a sheet or form, subtitles, HTML, Markdown or PO", elem_id="upload")
        column = gr.Textbox(label="Column", info="For a sheet with several columns of text: the header of one.")
        note, button = note_box(gr, "About the file"), gr.Button("Translate the file", variant="primary")
        result = gr.File(label="The translated file", interactive=False, elem_id="result")
        answer(gr, [button.click], translate, [upload, source, target, column], [result], note)
