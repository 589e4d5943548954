"""The commands and their options. Each imports what it needs when it runs, so that none waits for another's."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import salt_transformer

from ..model.errors import UsageError
from . import console

app = typer.Typer(
    help="Translate with, train and score Transformers for languages with little data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_DATA = Option(metavar="SOURCE", help="`salt`, a spreadsheet or other file, a folder or a Hub data set. Repeatable.")
Data = Annotated[list[str], _DATA]
Languages = Annotated[
    list[str] | None,
    Option(metavar="LANGS", help="The data's languages, such as eng,lug. Once, or once for each --data."),
]
Model = Annotated[str, Option("--model", metavar="MODEL", help="A folder, a Hub id or `bundled`.")]
Device = Annotated[str | None, Option(metavar="NAME", help="cpu, cuda or mps. By default, a GPU if one can be used.")]
Memory = Annotated[list[str] | None, Option(metavar="FILE", help="People's translations, to reuse. Repeatable.")]
Glossary = Annotated[list[str] | None, Option(metavar="FILE", help="Terms and their translations. Repeatable.")]
EngineName = Annotated[
    str | None, Option("--engine", metavar="NAME", help="ctranslate2 or torch. By default, the first where it can run.")
]
Beams = Annotated[int | None, Option(min=1, max=64, metavar="N", help="The beam size; 1 is greedy, and the fastest.")]


@app.command()
def translate(
    to: Annotated[str, Option(metavar="LANG", help="The language to translate into, such as lug or Luganda.")],
    text: Annotated[list[str] | None, Argument(help="Without TEXT or --input, standard input is read.")] = None,
    source: Annotated[str | None, Option("--from", metavar="LANG", help="By default, it is detected.")] = None,
    model: Model = "bundled",
    input_file: Annotated[
        Path | None,
        Option("--input", metavar="FILE", help="Text, Word, a sheet or form, subtitles, HTML, Markdown or PO."),
    ] = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="A new file for the translation.")] = None,
    join_lines: Annotated[
        bool, Option("--join-lines", help="Join lines that end in mid-sentence, as a PDF's do.")
    ] = False,
    column: Annotated[str | None, Option(metavar="NAME", help="The header of a sheet's column to translate.")] = None,
    memory: Memory = None,
    glossary: Glossary = None,
    review: Annotated[Path | None, Option(metavar="FILE", help="A new .xlsx file, to check the sentences in.")] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print an object for each text or line, with its language, confidence and notes.")
    ] = False,
    beams: Beams = None,
    engine: EngineName = None,
    device: Device = None,
) -> None:
    """Translate text or a file, keeping its layout."""
    from ..drafts import write_new
    from ..translating.job import Job, check_files

    if text and input_file:
        raise UsageError("Give TEXT or --input, not both.")
    input_file, output, review = (path and path.expanduser() for path in (input_file, output, review))
    check_files(input_file, output, review, column)
    console.check_arguments(text or [])
    options: dict[str, Any] = {"engine": engine, "device": device, "beams": beams}
    translator = salt_transformer.Translator(model, memory=memory, glossary=glossary, **options)
    job = Job(translator, to, source, join_lines, review)
    blocks = job.of_texts(text, as_json) if text else job.of_file(input_file, column, as_json)
    write_new(blocks, output) if output else console.print_blocks(blocks)
    job.write_review()
    console.print_doubts(job.notes, job.doubtful, job.sentences)


RunFolder = Annotated[Path, Option(metavar="DIR", help="A new or empty folder for the model.")]
Recipe = Annotated[Path | None, Option(metavar="FILE", help="A YAML recipe. By default, one is chosen.")]
Minutes = Annotated[float | None, Option(metavar="N", help="Time for the whole run. By default, 15.")]
Seed = Annotated[int | None, Option(metavar="N", help="The random seed. By default, 0.")]
Init = Annotated[str | None, Option(metavar="MODEL", help="Start from a folder, a Hub id or `bundled`.")]
PushToHub = Annotated[str | None, Option(metavar="REPO", help="Upload the finished model, privately.")]
Public = Annotated[bool, Option("--public", help="Let anyone see the uploaded model.")]


@app.command()
def train(
    output: RunFolder,
    data: Annotated[list[str] | None, _DATA] = None,
    recipe: Recipe = None,
    minutes: Minutes = None,
    seed: Seed = None,
    init: Init = None,
    monolingual: Annotated[
        list[str] | None, Option(metavar="FILE", help="Text to make pairs of, such as news.lug.txt. Repeatable.")
    ] = None,
    teacher: Annotated[
        str | None, Option(metavar="MODEL", help="A model to translate that text. By default, the model so far.")
    ] = None,
    push_to_hub: PushToHub = None,
    public: Public = False,
    languages: Languages = None,
    device: Device = None,
) -> None:
    """Train a translator, from scratch or from --init.

    Run it again to resume, or with more --minutes to go further.
    """
    _run("train", **locals())


@app.command()
def pretrain(
    data: Data,
    output: RunFolder,
    recipe: Recipe = None,
    minutes: Minutes = None,
    seed: Seed = None,
    init: Init = None,
    push_to_hub: PushToHub = None,
    public: Public = False,
    languages: Languages = None,
    device: Device = None,
) -> None:
    """Train a masked language model. --data may also be plain text, such as news.lug.txt.

    Run it again to resume, or with more --minutes to go further.
    """
    _run("pretrain", **locals())


def _run(command: str, **options: Any) -> None:
    try:
        record = getattr(salt_transformer, command)(**options)
    except KeyboardInterrupt:
        print("\nStopped. Run the same command to carry on from the last checkpoint.", file=sys.stderr)
        raise
    console.print_run(record, options["output"])


@app.command()
def evaluate(
    data: Data,
    split: Annotated[
        str | None, Option(metavar="NAME", help="dev, test, train or all. By default, rows that were not trained on.")
    ] = None,
    source: Annotated[str | None, Option("--from", metavar="LANG", help="Only directions from this language.")] = None,
    to: Annotated[str | None, Option(metavar="LANG", help="Only directions into this language.")] = None,
    model: Model = "bundled",
    against: Annotated[
        str | None, Option(metavar="OTHER", help="Compare with a model, or with a file or folder of translations.")
    ] = None,
    output: Annotated[Path | None, Option(metavar="DIR", help="A new folder for the translations and scores.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of a table.")] = False,
    languages: Languages = None,
    beams: Beams = None,
    engine: EngineName = None,
    device: Device = None,
) -> None:
    """Score a model with BLEU and chrF, in each direction."""
    from ..evaluation.tables import describe_evaluation

    scores = salt_transformer.evaluate(
        data,
        split=split,
        src_lang=source,
        tgt_lang=to,
        model=model,
        against=against,
        output=output,
        languages=languages,
        beams=beams,
        engine=engine,
        device=device,
    )
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        print(describe_evaluation(scores), end="")


@app.command()
def export(
    output: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    model: Model = "bundled",
    quantization: Annotated[str | None, Option(metavar="TYPE", help="int8, or by default float32.")] = None,
) -> None:
    """Write a model as a CTranslate2 folder, to run elsewhere. Translating here is as fast without one."""
    print(salt_transformer.export(output, model=model, quantization=quantization))


@app.command()
def attention(
    text: Annotated[str, Argument(help="A sentence.")],
    to: Annotated[str, Option(metavar="LANG", help="The language to translate into.")],
    output: Annotated[Path, Option(metavar="FILE", help="A new .png or .svg file.")],
    model: Model = "bundled",
    kind: Annotated[
        str, Option("--kind", metavar="KIND", help="cross, or encoder or decoder self-attention.")
    ] = "cross",
    layer: Annotated[int | None, Option(min=1, metavar="N", help="From 1. By default, the mean of all.")] = None,
    heads: Annotated[bool, Option("--heads", help="Draw the heads side by side, in place of their mean.")] = False,
    device: Device = None,
) -> None:
    """Translate a sentence, and draw which words the model looks at."""
    from ..data.languages import match_language
    from ..drafts import check_new, write_new
    from ..engines.networks import load_torch_engine
    from ..inference import pictures
    from ..inference.attention_map import map_attention

    pictures.check_format(output := output.expanduser())
    check_new(output)
    console.check_arguments([text])
    translator = load_torch_engine(model, device)
    found = map_attention(translator, text, match_language(to, translator.tokenizer.languages), kind)
    write_new([pictures.render(pictures.draw_attention(found, layer, heads), output.suffix)], output)
    print(found.translation)


@app.command()
def demo(
    model: Model = "bundled",
    port: Annotated[
        int | None, Option(min=1, max=65535, metavar="N", help="By default, the first free from 7860.")
    ] = None,
    device: Device = None,
) -> None:
    """Try a model in a browser, on this machine only."""
    from ..inference import demo

    demo.serve(model, device, port)


@app.command()
def serve(
    model: Model = "bundled",
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Another needs SALT_TRANSFORMER_API_KEY to be set.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")] = 5000,
    memory: Memory = None,
    glossary: Glossary = None,
    beams: Beams = None,
    engine: EngineName = None,
    device: Device = None,
) -> None:
    """Answer other programs, with LibreTranslate's API."""
    from ..inference.server import run

    run.serve(host, port, model=model, memory=memory, glossary=glossary, beams=beams, engine=engine, device=device)


def main() -> None:
    console.set_up()
    try:
        with console.checked_output():
            app(prog_name="salt-transformer", windows_expand_args=False)  # or a `*` in TEXT becomes a list of files
    except UsageError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except ModuleNotFoundError as error:  # the README's smallest install leaves out what only other work needs
        print(f"Error: This needs {error.name}. In a clone of salt_transformer, run: pip install .", file=sys.stderr)
        sys.exit(2)
