"""A page to try a model on. All that a visitor types comes back in text boxes and pictures, and never as HTML."""

import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from transformers import pipeline

from ..data.languages import language_name
from ..engines.folders import ModelFolder
from ..engines.loading import load_engine
from ..engines.networks import load_model
from ..hardware import choose_device
from ..model.causal_lm import SaltForCausalLM
from ..model.classifier import SaltForSequenceClassification
from ..model.errors import UsageError
from ..model.flow import Flow, with_whole_lines
from ..model.modeling_salt import SaltForMaskedLM
from ..model.torch_engine import TorchEngine
from .attention_map import KINDS, check_text, map_attention
from .extras import require
from .pictures import draw_attention

_MEAN = "Mean"
_UNTRAINED = "This model was not trained to fill masks, so its guesses mean little. `pretrain` teaches that."


def build_demo(model: str | Path = "bundled", device: str | None = None) -> Any:
    """A `gradio.Blocks` with a tab for each thing that `model` can do."""
    gr = require("gradio", "demo")
    require("matplotlib", "demo")
    _keep_loopback_off_the_proxy()

    def stock(task: str, head: Any) -> Any:
        network, tokenizer = load_model(model, head)
        return pipeline(task, model=network, tokenizer=tokenizer, device=choose_device(device))

    with gr.Blocks(title="salt_transformer", analytics_enabled=False) as page:
        gr.Markdown("# salt_transformer\nA small model is often fluent and wrong. Have a person check what matters.")
        folder = ModelFolder(model)
        [head, *_] = folder.config.get("architectures") or [None]
        if head == SaltForSequenceClassification.__name__:
            _text_tab(gr, "Classify", "", _classify, stock("text-classification", SaltForSequenceClassification))
        elif head == SaltForCausalLM.__name__:
            _text_tab(gr, "Carry on a text", "", _carry_on, stock("text-generation", SaltForCausalLM))
        else:
            engine = load_engine(folder, device, None if folder.is_export else "torch")  # only torch keeps attention
            if engine.abilities.translates:
                _translation_tab(gr, Flow(engine, language_name))
            if isinstance(engine, TorchEngine):
                advice = None if "fill-mask" in (folder.config.get("trained_heads") or []) else _UNTRAINED
                _text_tab(gr, "Fill a mask", "[MASK] is your name?", _fill, stock("fill-mask", SaltForMaskedLM), advice)
    return page


def _keep_loopback_off_the_proxy() -> None:
    """Gradio calls its own server as it starts. A proxy would take that call, and has another loopback."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""  # noqa: SIM112 (small letters come first)
    if listed != "*":
        hosts = dict.fromkeys([*filter(None, listed.split(",")), "127.0.0.1", "localhost"])
        os.environ.update(dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(hosts)))


def serve(model: str | Path, device: str | None) -> None:
    """On loopback, whatever Gradio's environment variables say."""
    page = build_demo(model, device)
    closed = {"share": False, "ssr_mode": False, "mcp_server": False, "enable_monitoring": False, "run_history": False}
    try:
        _, address, _ = page.launch(
            server_name="127.0.0.1", prevent_thread_lock=True, quiet=True, footer_links=[], **closed
        )
    except OSError as error:
        raise UsageError("The demo's port is in use. Set GRADIO_SERVER_PORT to a free one.") from error
    print(f"Open {address} in a browser. Ctrl-C stops the demo.", flush=True)
    page.block_thread()


def _answer(gr: Any, events: Sequence[Any], work: Callable[..., Any], inputs: list[Any], output: Any, note: Any) -> Any:
    """On each event, show the result of `work`, and beside it a mistake or the warnings."""

    def respond(*values: Any) -> tuple[Any, Any]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", UserWarning)
            try:
                result = work(*values)
                message = " ".join(dict.fromkeys(str(warning.message) for warning in caught))
            except UsageError as error:
                result, message = None, str(error)
        return result, gr.update(value=message, visible=bool(message) or "hidden")

    # One at a time, because warnings belong to the whole process.
    options = {"concurrency_id": "model", "trigger_mode": "always_last", "api_visibility": "private"}
    return [event(respond, inputs, [output, note], **options) for event in events]


def _note(gr: Any, label: str = "Note") -> Any:
    return gr.Textbox(label=label, interactive=False, visible="hidden", max_lines=8)


def _translation_tab(gr: Any, flow: Flow) -> None:
    languages = flow.engine.abilities.languages
    choices = [(language_name(code), code) for code in languages]
    first, second = (flow.engine.abilities.directions or [f"{languages[0]}-{languages[-1]}"])[0].split("-")

    def translate(text: str, source: str, target: str, join_lines: bool) -> str:
        check_text(text or "")
        if source == target:
            raise UsageError("Choose two different languages.")
        return flow.translate(with_whole_lines([text], join_lines), target, source)[0].whole().text

    def swap(text: str, result: str, source: str, target: str) -> tuple[str, str, str, str]:
        return result or text, "", target, source

    with gr.Tab("Translate"):
        with gr.Row(equal_height=True):
            source = gr.Dropdown(choices, value=first, label="From", filterable=False, min_width=130)
            target = gr.Dropdown(choices, value=second, label="To", filterable=False, min_width=130)
            swapper = gr.Button("⇄ Swap", scale=0, min_width=100)
        with gr.Row(equal_height=True):
            text = gr.Textbox(label="Text", placeholder="Type a sentence or a paragraph.", lines=3, min_width=280)
            result = gr.Textbox(label="Translation", lines=3, min_width=280, interactive=False, buttons=["copy"])
        join_lines = gr.Checkbox(label="Join lines that end in mid-sentence, as a PDF's do", container=False)
        button, note = gr.Button("Translate", variant="primary"), _note(gr)
        swapper.click(swap, [text, result, source, target], [text, result, source, target])
        request = [text, source, target, join_lines]
        translated = _answer(gr, [button.click, text.submit], translate, request, result, note)
        if isinstance(flow.engine, TorchEngine):
            _attention_panel(gr, flow.engine, [event.then for event in translated], [result, *request])


def _attention_panel(gr: Any, engine: TorchEngine, translated: Any, request: list[Any]) -> None:
    def draw(result: str, text: str, source: str, target: str, join: bool, kind: str, layer: str, heads: bool) -> Any:
        if not result:
            return None
        [text] = with_whole_lines([text], join)
        check_text(text)
        for via in engine.abilities.route(source, target)[:-1]:
            text, source = Flow(engine).translate([text], via, source)[0].whole().text, via
            warnings.warn(f"The text goes through {language_name(via)}. The picture is from there on.", stacklevel=1)
        attention = map_attention(engine, text, target, kind, source)
        return draw_attention(attention, None if layer == _MEAN else int(layer), heads, most_across=2)  # for a phone

    def layers_of(kind: str) -> list[str]:
        count = engine.model.config.encoder_layers if kind == "encoder" else engine.model.config.decoder_layers
        return [_MEAN, *map(str, range(1, count + 1))]

    note = _note(gr, "About the picture")
    picture = gr.Plot(label="Attention", format="png", show_label=False, elem_id="attention")
    with gr.Row(equal_height=True):
        kind = gr.Dropdown([(name, key) for key, name in KINDS.items()], label="Attention", filterable=False)
        layer = gr.Dropdown(layers_of("cross"), label="Layer", filterable=False)
        heads = gr.Checkbox(label="Each head")
    chosen = kind.input(lambda kind: gr.update(choices=layers_of(kind), value=_MEAN), kind, layer)
    events = [*translated, chosen.then, layer.input, heads.input]
    _answer(gr, events, draw, [*request, kind, layer, heads], picture, note)


def _text_tab(
    gr: Any, name: str, example: str, work: Callable[[Any, str], str], stock: Any, advice: str | None = None
) -> None:
    def answer(text: str) -> str:
        check_text(text or "")
        if len(stock.tokenizer.encode(text, verbose=False)) > (most := stock.tokenizer.model_max_length):
            raise UsageError(f"The text is longer than the {most} tokens that the model reads. Give a part of it.")
        return work(stock, text)

    with gr.Tab(name):
        text = gr.Textbox(example, label="Sentence", info=advice)
        button = gr.Button(name, variant="primary")
        result = gr.Textbox(label="Result", lines=5, interactive=False)
        _answer(gr, [button.click, text.submit], answer, [text], result, _note(gr))


def _fill(fill: Any, text: str) -> str:
    if text.count(mask := fill.tokenizer.mask_token) != 1:
        raise UsageError(f"Put {mask} in the sentence, once, in the place of a word.")
    return "\n".join(f"{guess['score']:.1%}  {guess['sequence']}" for guess in fill(text))


def _classify(classify: Any, text: str) -> str:
    return "\n".join(f"{guess['score']:.3f}  {guess['label']}" for guess in classify(text, top_k=5))


def _carry_on(generate: Any, text: str) -> str:
    return generate(text.rstrip(), max_new_tokens=60)[0]["generated_text"]
