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
    environment = os.environ | {"GRADIO_SERVER_PORT": str(port), "GRADIO_SERVER_NAME": "0.0.0.0"}
    environment = {name: value for name, value in environment.items() if not name.lower().endswith("_proxy")}
    with socket.create_server(("127.0.0.1", 0)) as closed:
        environment["HTTP_PROXY"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
    arguments = [sys.executable, "-m", "salt_transformer", "demo", "--device", "cpu"]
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
    def page_at(url):
        page, elsewhere = browser.new_page(viewport={"width": 360, "height": 740}), []
        page.route(
            lambda to: not to.startswith(url), lambda route: elsewhere.append(route.request.url) or route.abort()
        )
        page.goto(url)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.close()
        assert elsewhere == []

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield page_at
        browser.close()


@pytest.fixture
def page(visit, address):
    with visit(address) as page:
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
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=option).click()
        expect(picture).not_to_have_attribute("src", drawn)

    page.get_by_role("button", name="Swap").click()
    expect(box(page, "Text")).to_have_value(luganda)
    expect(page.get_by_label("From", exact=True)).to_have_value("Luganda")
    page.get_by_role("button", name="Translate", exact=True).click()
    expect(box(page, "Translation")).to_have_value(translate(luganda, tgt_lang="eng")[0]["translation_text"])


def test_a_pair_that_was_not_trained_goes_through_english(visit, translate, narrow_model):
    text = "Lutino tye ka cito i gang kwan."
    english = translate(text, tgt_lang="eng")[0]["translation_text"]
    with served(narrow_model) as url, visit(url) as page:
        page.get_by_label("From", exact=True).click()
        page.get_by_role("option", name="Acholi").click()
        ask(page, "Text", text, "Translate")
        expect(box(page, "Translation")).to_have_value(translate(english, tgt_lang="lug")[0]["translation_text"])
        expect(box(page, "About the picture")).to_have_value(re.compile("through English"))


def test_bad_input_gets_a_message_and_html_stays_text(page):
    ask(page, "Text", " ", "Translate")
    expect(box(page, "Note")).to_have_value(re.compile("empty"))
    ask(page, "Text", "word " * 2000, "Translate")
    expect(box(page, "Note")).to_have_value(re.compile("10,000 characters"))

    page.get_by_role("tab", name="Fill a mask").click()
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
        expect(page.get_by_role("tab")).to_have_count(1)
