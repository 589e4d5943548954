"""A page to try a model on. All that a visitor types comes back in text boxes and pictures, and never as HTML."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from transformers import pipeline

from ..engines.folders import ModelFolder
from ..engines.networks import load_model
from ..hardware import choose_device
from ..model.abilities import Abilities
from ..model.causal_lm import SaltForCausalLM
from ..model.classifier import SaltForSequenceClassification
from ..model.errors import UsageError
from ..model.modeling_salt import SaltForMaskedLM
from ..translating.translator import Translator
from .attention_map import check_text
from .extras import require
from .page.parts import STYLE, answer, note_box
from .page.translation import MOST_FILE_BYTES, file_tab, text_tab

KEPT_SECONDS = 600  # after which Gradio deletes an upload and its translation
_UNTRAINED = "This model was not trained to fill masks, so its guesses mean little. `pretrain` teaches that."


def build_demo(model: str | Path = "bundled", device: str | None = None) -> Any:
    """A `gradio.Blocks` with a tab for each thing that `model` can do."""
    gr = require("gradio", "demo")
    require("matplotlib", "demo")
    _keep_loopback_off_the_proxy()

    def stock(task: str, head: Any) -> Any:
        network, tokenizer = load_model(model, head)
        return pipeline(task, model=network, tokenizer=tokenizer, device=choose_device(device))

    with gr.Blocks(title="salt_transformer", analytics_enabled=False, delete_cache=(60, KEPT_SECONDS)) as page:
        gr.HTML(STYLE, padding=False)
        gr.Markdown("# salt_transformer\nA small model is often fluent and wrong. Have a person check what matters.")
        folder = ModelFolder(model)
        [head, *_] = folder.config.get("architectures") or [None]
        if head == SaltForSequenceClassification.__name__:
            _text_tab(gr, "Classify", "", _classify, stock("text-classification", SaltForSequenceClassification))
        elif head == SaltForCausalLM.__name__:
            _text_tab(gr, "Carry on a text", "", _carry_on, stock("text-generation", SaltForCausalLM))
        else:
            if Abilities.of(folder.config, ()).translates:
                translator = Translator(folder, device=device, engine=None if folder.is_export else "torch")
                text_tab(gr, translator)
                file_tab(gr, Translator(folder, device=device) if folder.is_ours else translator)
            if folder.is_ours and not folder.is_export:
                advice = None if "fill-mask" in (folder.config.get("trained_heads") or []) else _UNTRAINED
                _text_tab(gr, "Fill a mask", "[MASK] is your name?", _fill, stock("fill-mask", SaltForMaskedLM), advice)
    return page


def _keep_loopback_off_the_proxy() -> None:
    """Gradio calls its own server as it starts. A proxy would take that call, and has another loopback."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""  # noqa: SIM112 (small letters come first)
    if listed != "*":
        hosts = dict.fromkeys([*filter(None, listed.split(",")), "127.0.0.1", "localhost"])
        os.environ.update(dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(hosts)))


def serve(model: str | Path, device: str | None, port: int | None = None) -> None:
    """On loopback, whatever Gradio's environment variables say."""
    page = build_demo(model, device)
    closed = {"share": False, "ssr_mode": False, "mcp_server": False, "enable_monitoring": False, "run_history": False}
    try:
        _, address, _ = page.launch(
            server_name="127.0.0.1",
            prevent_thread_lock=True,
            quiet=True,
            footer_links=[],
            server_port=port,
            max_file_size=MOST_FILE_BYTES,
            **closed,
        )
    except OSError as error:
        raise UsageError("The demo's port is in use. Give a free one as --port.") from error
    print(f"Open {address} in a browser. Ctrl-C stops the demo.", flush=True)
    page.block_thread()


def _text_tab(
    gr: Any, name: str, example: str, work: Callable[[Any, str], str], stock: Any, advice: str | None = None
) -> None:
    def respond(text: str) -> tuple[str]:
        check_text(text or "")
        if len(stock.tokenizer.encode(text, verbose=False)) > (most := stock.tokenizer.model_max_length):
            raise UsageError(f"The text is longer than the {most} tokens that the model reads. Give a part of it.")
        return (work(stock, text),)

    with gr.Tab(name):
        text = gr.Textbox(example, label="Sentence", info=advice)
        button = gr.Button(name, variant="primary")
        result = gr.Textbox(label="Result", lines=5, interactive=False)
        answer(gr, [button.click, text.submit], respond, [text], [result], note_box(gr))


def _fill(fill: Any, text: str) -> str:
    if text.count(mask := fill.tokenizer.mask_token) != 1:
        raise UsageError(f"Put {mask} in the sentence, once, in the place of a word.")
    return "\n".join(f"{guess['score']:.1%}  {guess['sequence']}" for guess in fill(text))


def _classify(classify: Any, text: str) -> str:
    return "\n".join(f"{guess['score']:.3f}  {guess['label']}" for guess in classify(text, top_k=5))


def _carry_on(generate: Any, text: str) -> str:
    return generate(text.rstrip(), max_new_tokens=60)[0]["generated_text"]
