"""The demo page, in a real browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from salt_transformer import BUNDLED_MODEL, SaltForCausalLM, SaltForMaskedLM, SaltForSequenceClassification
from salt_transformer.inference.demo import build_demo

SENTENCE = "The children are going to school."
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address():
    """The real command, in an environment that asks Gradio to listen to everyone, and has a proxy that is down."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {"GRADIO_SERVER_NAME": "0.0.0.0"}
    environment = {name: value for name, value in environment.items() if not name.lower().endswith("_proxy")}
    with socket.create_server(("127.0.0.1", 0)) as closed:
        environment["HTTP_PROXY"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
    arguments = [sys.executable, "-m", "salt_transformer", "demo", "--device", "cpu", "--port", str(port)]
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert (url := f"http://127.0.0.1:{port}/") in server.stdout.readline()
            yield url
        finally:
            server.kill()


@pytest.fixture(scope="module")
def visit():
    """Opens a page at a phone's width. A request to anywhere else is stopped, and fails the test."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("install Chromium to test the demo page")

    @contextmanager
    def page_at(url, width=360):
        page, elsewhere = browser.new_page(viewport={"width": width, "height": 740}), []
        page.route(
            lambda to: not to.startswith(url), lambda route: elsewhere.append(route.request.url) or route.abort()
        )
        page.goto(url)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.close()
        assert elsewhere == []

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield page_at
        browser.close()


@pytest.fixture(params=[360, 1280], ids=["phone", "desktop"])
def page(visit, address, request):
    with visit(address, request.param) as page:
        yield page


@contextmanager
def served(model):
    demo = build_demo(model, "cpu")
    try:
        yield demo.launch(server_name="127.0.0.1", prevent_thread_lock=True, quiet=True)[1]
    finally:
        demo.close()


def box(page, label):
    return page.locator("label", has=page.get_by_text(label, exact=True)).get_by_role("textbox")


def open_tab(page, name):
    """On a phone, the last ones are in a menu."""
    expect(page.get_by_role("tab").first).to_be_visible()
    if not page.get_by_role("tab", name=name).count():
        page.locator(".overflow-menu > button").click()
    page.get_by_role("tab", name=name).or_(page.locator(".overflow-dropdown").get_by_text(name)).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()


def ask(page, label, text, button):
    box(page, label).fill(text)
    page.get_by_role("button", name=button, exact=True).click()


def test_a_translation_is_the_pipelines_and_swaps_back(page, translate):
    text = f"{SENTENCE} Bring 25,000 shillings.\n\n- Rain fell."
    luganda = translate(text, tgt_lang="lug")[0]["translation_text"]
    ask(page, "Text", text, "Translate")
    expect(box(page, "Translation")).to_have_value(luganda)
    picture = page.locator("#attention img")
    expect(picture).to_be_visible()
    cross = picture.get_attribute("src")
    page.get_by_label("Each head").check()
    expect(picture).not_to_have_attribute("src", cross)

    last = translate.model.config.encoder_layers
    assert last > translate.model.config.decoder_layers  # so only the encoder has this layer
    for label, option in {"Attention": "Encoder self-attention", "Layer": str(last)}.items():
        drawn = picture.get_attribute("src")
        choose(page, label, option)
        expect(picture).not_to_have_attribute("src", drawn)

    page.get_by_role("button", name="Swap").click()
    expect(box(page, "Text")).to_have_value(luganda)
    expect(picture).to_have_count(0)
    expect(page.get_by_role("combobox", name="From")).to_have_value("Luganda")
    page.get_by_role("button", name="Translate", exact=True).click()
    expect(box(page, "Translation")).to_have_value(translate(luganda, tgt_lang="eng")[0]["translation_text"])


def test_the_picture_is_of_the_translation_in_the_box_and_swap_loses_no_text(page):
    long = "The children " + "and the teachers " * 6 + "are going to the school."
    ask(page, "Text", f"{SENTENCE} {long} The carburettor outflanks amortisation.", "Translate")
    expect(box(page, "Sentences to check")).to_have_value(re.compile("Translated back: "))
    picture = page.locator("#attention img")
    expect(picture).to_be_visible()
    first = picture.get_attribute("src")
    choose(page, "Sentence to draw", "2. The children and")
    expect(picture).not_to_have_attribute("src", first)
    assert picture.evaluate("picture => picture.decode().then(() => picture.width >= picture.naturalWidth - 1)")
    expect(page.get_by_text("start and end a sentence")).to_be_visible()

    box(page, "Text").fill("A new text.")
    choose(page, "Sentence to draw", "1. The children are")
    expect(picture).to_have_attribute("src", first)
    choose(page, "Layer", "2")
    expect(picture).not_to_have_attribute("src", first)
    page.get_by_role("combobox", name="Attention").focus()
    box(page, "Text").click()
    page.get_by_role("button", name="Swap").click()
    expect(box(page, "Translation")).to_have_value("")
    expect(box(page, "Text")).to_have_value("A new text.")
    expect(page.get_by_role("combobox", name="Layer")).to_have_value("2")


def test_the_buttons_can_be_seen_and_touched_and_notes_are_in_the_pages_terms(page):
    wrapped = (
        "The farmers in our district planted their beans and\n"
        "the rain fell on all the gardens in the week that\nfollowed."
    )
    ask(page, "Text", wrapped, "Translate")
    expect(box(page, "Note")).to_have_value(re.compile("tick Join lines"))
    colour = page.get_by_role("button", name="Translate", exact=True).evaluate(
        "b => getComputedStyle(b).backgroundColor"
    )
    linear = [((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour)]
    assert 1.05 / (0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05) >= 4.5  # with white, by WCAG
    size = page.get_by_role("button", name="Copy").first.bounding_box()
    assert min(size["width"], size["height"]) >= 44


def test_a_file_makes_a_round_trip(page, tmp_path):
    (tmp_path / "notes.md").write_text(f"# {SENTENCE}\n")
    open_tab(page, "Translate a file")
    page.locator("#upload input[type=file]").set_input_files(tmp_path / "notes.md")
    expect(page.locator("#upload a[download]")).to_be_visible()
    page.get_by_role("button", name="Translate the file").click()
    with page.expect_download() as download:
        page.locator("#result a[download]").click()
    assert download.value.suggested_filename == "notes.lug.md"
    assert download.value.path().read_text() == "# Abaana bagenda ku ssomero.\n"


def test_a_result_past_the_limit_can_go_back(visit, exported, monkeypatch):
    monkeypatch.setattr("salt_transformer.inference.attention_map.LONGEST_TEXT", 12)
    with served(exported) as url, visit(url) as page:
        ask(page, "Text", "We are sick.", "Translate")
        expect(box(page, "Translation")).to_have_value(re.compile(".{13}"))
        page.get_by_role("button", name="Swap").click()
        expect(box(page, "Translation")).to_have_value("")
        page.get_by_role("button", name="Translate", exact=True).click()
        expect(box(page, "Translation")).to_have_value(re.compile("^We "))


def test_a_pair_that_was_not_trained_goes_through_english(visit, translate, narrow_model):
    text = "Lutino tye ka cito i gang kwan."
    english = translate(text, tgt_lang="eng")[0]["translation_text"]
    with served(narrow_model) as url, visit(url) as page:
        ask(page, "Text", text, "Translate")
        expect(box(page, "Translation")).to_have_value(translate(english, tgt_lang="lug")[0]["translation_text"])
        expect(box(page, "About the picture")).to_have_value(re.compile("through English"))


def test_bad_input_gets_a_message_and_html_stays_text(page):
    ask(page, "Text", " ", "Translate")
    expect(box(page, "Note")).to_have_value(re.compile("empty"))
    ask(page, "Text", "word " * 2000, "Translate")
    expect(box(page, "Note")).to_have_value(re.compile("10,000 characters"))

    expect(box(page, "Note")).to_be_in_viewport()
    expect(page.get_by_text("Up to 5,000 characters")).to_be_visible()

    open_tab(page, "Fill a mask")
    ask(page, "Sentence", "Nothing is hidden.", "Fill a mask")
    expect(box(page, "Note")).to_have_value(re.compile("once"))
    ask(page, "Sentence", "[MASK] is <marquee>bold</marquee>?", "Fill a mask")
    expect(box(page, "Result")).to_have_value(re.compile("<marquee>bold</marquee>"))
    assert page.locator("marquee").count() == 0


@pytest.mark.parametrize(
    ("head", "fields", "button", "shown"),
    [
        (None, {}, "Translate", "^Abaana"),
        (SaltForMaskedLM, {"trained_heads": ["fill-mask"]}, "Fill a mask", "%.*school"),
        (SaltForSequenceClassification, {"id2label": {0: "<i>a</i>", 1: "b"}}, "Classify", "<i>a</i>"),
        (SaltForCausalLM, {}, "Carry on a text", f"^{re.escape(SENTENCE[:16])}.*\\w"),
    ],
)
def test_every_kind_of_model_has_its_own_page(visit, translate, exported, tmp_path, head, fields, button, shown):
    if head:
        head.from_pretrained(BUNDLED_MODEL, **fields).save_pretrained(tmp_path)
        translate.tokenizer.save_pretrained(tmp_path)
    with served(tmp_path if head else exported) as url, visit(url) as page:
        text = SENTENCE.replace("are", "[MASK]") if head is SaltForMaskedLM else SENTENCE
        text = text[:16] if head is SaltForCausalLM else text
        ask(page, "Sentence" if head else "Text", text, button)
        expect(box(page, "Result" if head else "Translation")).to_have_value(re.compile(shown))
        expect(page.get_by_role("tab")).to_have_count(1 if head else 2)
        expect(page.get_by_text("no picture of attention")).to_have_count(0 if head else 1)
