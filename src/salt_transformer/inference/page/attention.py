"""The picture of what each word looked at."""

import base64
import warnings
from typing import Any

from ...data.languages import language_name
from ...model.cutting import parts_to_draw
from ...model.flow import Flow
from ...model.sentence import Sentence
from ...model.torch_engine import TorchEngine
from ..attention_map import KINDS, map_attention
from ..pictures import draw_attention, render
from .parts import answer, note_box

_MEAN = "Mean"
_EXPLANATION = (
    "Each row is a word, and the darker a cell, the more the model looked at that column's word. A tag such as "
    "`<lug>` asks for the language, and `<s>` and `</s>` start and end a sentence. A wide picture scrolls sideways."
)


def attention_panel(gr: Any, engine: TorchEngine, translated: list[Any], done: Any) -> None:
    """`done` is the state that holds the last translation, and `translated` the events that change it."""

    def parts_of(last: Any) -> list[Sentence]:
        flow, parts = Flow(engine), list[Sentence]()
        for text, result in last.passage.pairs() if last else ():
            if result.text != text:
                source = result.src_lang
                via = engine.abilities.route(source, last.target)[:-1] if source else []
                if via:
                    text, source = flow.translate([text], via[0], source)[0].whole().text, via[0]
                parts += parts_to_draw(engine, text, source, last.target)
        return parts

    def list_parts(last: Any) -> tuple[Any, list[Sentence]]:
        found = parts_of(last)
        choices = [(f"{number + 1}. {part.text[:60]}", number) for number, part in enumerate(found)]
        return gr.update(choices=choices, value=0 if choices else None), found

    def draw(last: Any, found: list[Sentence], number: int | None, kind: str, layer: str, heads: bool) -> tuple[str]:
        if not last or not found:
            return ("",)
        part = found[min(number or 0, len(found) - 1)]
        if all(result.src_lang != part.source for result in last.passage.sentences):
            via = language_name(str(part.source))
            warnings.warn(f"The text goes through {via}. The picture is from there on.", stacklevel=1)
        attention = map_attention(engine, part.text, last.target, kind, part.source)
        figure = draw_attention(attention, int(layer) if layer in layers_of(kind)[1:] else None, heads, most_across=2)
        content = base64.b64encode(render(figure, ".svg")).decode()  # at its own size, so that its words can be read
        return (f'<div class="scrolls"><img alt="Attention" src="data:image/svg+xml;base64,{content}"></div>',)

    def layers_of(kind: str) -> list[str]:
        count = engine.model.config.encoder_layers if kind == "encoder" else engine.model.config.decoder_layers
        return [_MEAN, *map(str, range(1, count + 1))]

    note, parts = note_box(gr, "About the picture"), gr.State([])
    picture = gr.HTML(elem_id="attention")
    gr.Markdown(_EXPLANATION)
    with gr.Row(equal_height=True):
        sentence = gr.Dropdown([], label="Sentence to draw", filterable=False, min_width=520)
        kind = gr.Dropdown(
            [(name, key) for key, name in KINDS.items()], label="Attention", filterable=False, min_width=240
        )
        layer = gr.Dropdown(layers_of("cross"), label="Layer", filterable=False)
        heads = gr.Checkbox(label="Each head")
    private = {"api_visibility": "private"}
    listed = [event(list_parts, done, [sentence, parts], **private) for event in translated]
    chosen = kind.change(lambda kind: gr.update(choices=layers_of(kind), value=_MEAN), kind, layer, **private)
    events = [*(event.then for event in (*listed, chosen)), sentence.input, layer.input, heads.input]
    answer(gr, events, draw, [done, parts, sentence, kind, layer, heads], [picture], note)
