"""What each word looks at while a sentence is translated."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import regex
import torch
from torch import Tensor

from ..model.cutting import parts_to_draw
from ..model.errors import UsageError
from ..model.finishing import finish_all
from ..model.flow import Flow
from ..model.reading import WORD
from ..model.segmentation import readable, segment
from ..model.sentence import Sentence
from ..model.tokenization_salt import SaltTokenizer
from ..model.torch_engine import TorchEngine

KINDS = {"cross": "Cross-attention", "encoder": "Encoder self-attention", "decoder": "Decoder self-attention"}
LONGEST_TEXT = 5000  # characters
_IN_A_WORD = regex.compile(r"[\p{L}\p{M}\p{N}']|<0x")


class AttentionMap(NamedTuple):
    """Row by row, how a word shares its attention among the columns. Each row adds up to 1."""

    kind: str
    rows: list[str]
    columns: list[str]
    weights: Tensor  # (layers, heads, rows, columns)
    translation: str


@torch.no_grad()
def map_attention(
    translator: Any, text: str, tgt_lang: str, kind: str = "cross", src_lang: str | None = None
) -> AttentionMap:
    """For the first sentence of `text`, as `translator` translates it. That is a pipeline or its `TorchEngine`."""
    engine: TorchEngine = getattr(translator, "engine", translator)
    if kind not in KINDS:
        raise UsageError(f"There is no kind of attention '{kind}'. Choose one of: {', '.join(KINDS)}.")
    model, tokenizer, sentence = engine.model, engine.tokenizer, _first_sentence(engine, text, src_lang, tgt_lang)
    if translates := kind != "encoder" or engine.abilities.translates:
        engine.abilities.check_translates()
        engine.abilities.check_direction(src_lang, tgt_lang)
        [(sentence, choice)] = Flow(engine).read([sentence])
    encoded = tokenizer(sentence.seen, tgt_lang=tgt_lang, return_offsets_mapping=True)
    source, offsets = encoded["input_ids"], encoded["offset_mapping"]
    respelt = {engine.reading.spelt(word): word for word in WORD.findall(sentence.text)}

    def words_of(ids: list[int], as_typed: bool = False) -> tuple[list[str], Tensor]:
        """The words, and which tokens belong to each: (words, tokens)."""
        labels, spans = [], _word_spans(tokenizer, ids)
        for span in spans:
            if ids[span.start] in tokenizer.all_special_ids:
                labels.append(tokenizer.decode(ids[span.start]))
            elif as_typed:
                seen = sentence.seen[offsets[span.start][0] : offsets[span[-1]][1]].strip()
                labels.append(sentence.label(respelt.get(seen, seen)))
            else:
                labels.append(sentence.label(tokenizer.decode(ids[span.start : span.stop])))
        return labels, torch.tensor([[token in span for token in range(len(ids))] for span in spans]).float()

    source_ids, translation = torch.tensor([source], device=model.device), ""
    rows = columns = words_of(source, as_typed=True)
    if not translates:
        layers = model.model.encoder(source_ids, output_attentions=True).attentions
    else:
        translation = finish_all(engine, [(sentence, choice)])[0].text
        target = [model.config.decoder_start_token_id, *engine.encode([choice.text])[0]]
        output = model(source_ids, decoder_input_ids=source_ids.new_tensor([target[:-1]]), output_attentions=True)
        layers = output[f"{kind}_attentions"]
        if kind == "cross":
            rows = words_of(target[1:])  # each position is named after the token that it writes,
        elif kind == "decoder":
            rows = columns = words_of(target[:-1])  # and here after the one that it reads

    # A word is given the sum of what its tokens are given, and looks where its tokens do on average.
    weights = rows[1] / rows[1].sum(1, keepdim=True) @ torch.cat(layers).float().cpu() @ columns[1].T
    return AttentionMap(kind, rows[0], columns[0], weights, translation)


def check_text(text: str) -> None:
    if not text.strip():
        raise UsageError("The text is empty. Type a sentence.")
    if len(text) > LONGEST_TEXT:
        raise UsageError(
            f"The text has {len(text):,} characters, and the most here is {LONGEST_TEXT:,}. Give a part of it. "
            "`salt-transformer translate` takes whole documents."
        )


def _first_sentence(engine: TorchEngine, text: str, source: str | None, target: str) -> Sentence:
    check_text(text)
    whole = [piece.text for piece in segment(text, engine.reading.is_common) if piece.translate]
    if whole and source is None and engine.detector:
        engine.abilities.check_language(target)
        source = engine.detector.sources(list(map(readable, whole)), [target] * len(whole), [0] * len(whole))[0]
    sentences = [part for piece in whole for part in parts_to_draw(engine, piece, source, target)]
    if not sentences:
        raise UsageError("The text has no words, so the model does not see it. Type a sentence.")
    if len(sentences) > 1:
        warnings.warn(f"The text is translated in {len(sentences)} parts. The picture is of the first.", stacklevel=1)
    return sentences[0]


def _word_spans(tokenizer: SaltTokenizer, ids: Sequence[int]) -> list[range]:
    """A punctuation mark and a special token are each a word of their own."""
    starts, is_open = [], False
    for index, token in enumerate(tokenizer.convert_ids_to_tokens(list(ids))):
        in_word = _IN_A_WORD.match(token.lstrip("▁")) is not None
        after_space = index > 0 and tokenizer.convert_ids_to_tokens(ids[index - 1]) == "▁"
        if token.startswith("▁") or not (after_space or (is_open and in_word)):
            starts.append(index)
        is_open = in_word
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(ids)], strict=True)]
