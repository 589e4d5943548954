"""The real command on loopback, with public clients."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from deep_translator import LibreTranslator
from libretranslatepy import LibreTranslateAPI

from salt_transformer.inference.server import queue
from salt_transformer.inference.server.api import Api

SENTENCE, LUGANDA = "The children are going to school.", "Abaana bagenda ku ssomero."
ASKED = {"q": SENTENCE, "source": "en", "target": "lg"}


@contextmanager
def started(**variables):
    arguments = [sys.executable, "-X", "importtime", "-m", "salt_transformer", "serve", "--port", "0"]
    log = variables.pop("log", subprocess.DEVNULL)
    with subprocess.Popen(
        arguments, env=os.environ | variables, stdout=subprocess.PIPE, stderr=log, text=True
    ) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                yield server, client
        finally:
            server.kill()


@pytest.fixture(scope="module")
def client():
    with started() as (_, client):
        yield client


def test_public_clients_work_unchanged(client, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    first = LibreTranslateAPI(str(client.base_url))
    assert first.translate(SENTENCE, "en", "lg") == first.translate(SENTENCE, "auto", "lg") == LUGANDA
    assert first.detect(LUGANDA) == [{"confidence": 100, "language": "lg"}]
    targets = ["en", "lg", "teo", "lgg", "nyn", "xog", "ttj", "sw"]
    assert {"code": "ach", "name": "Acholi", "targets": targets} in first.languages()
    second = LibreTranslator(source="auto", target="en", api_key="any", custom_url=f"{client.base_url}/")
    assert second.translate(LUGANDA) == first.translate(LUGANDA, "lg", "en") != LUGANDA


def test_lists_html_and_alternatives(client, translator):
    texts = [SENTENCE, LUGANDA]
    answer = client.post("/translate", json=ASKED | {"q": texts, "source": "auto", "alternatives": 2}).json()
    results = translator.translate(texts, "lug")
    for field, name in {"translatedText": "text", "confidence": "confidence", "notes": "notes"}.items():
        assert answer[field] == [getattr(result, name) for result in results]
    assert [found["language"] for found in answer["detectedLanguage"]] == ["en", "lg"]
    assert len({LUGANDA, *answer["alternatives"][0]}) == 3 and answer["alternatives"][1] == []
    page = client.post(
        "/translate", data=ASKED | {"q": "<p>The <b>children</b> are going to school.", "format": "html"}
    )
    assert page.json()["translatedText"] == "<p><b>Abaana</b> bagenda ku ssomero."


def test_a_file_makes_a_round_trip_and_leaves_nothing(tmp_path):
    with started(TMPDIR=str(tmp_path)) as (_, client):
        files = {"file": ("../../a b.srt", f"1\n00:00:01,000 --> 00:00:02,000\n{SENTENCE}\n")}
        address = client.post("/translate_file", data=ASKED, files=files).json()["translatedFileUrl"]
        assert client.get(address).text == files["file"][1].replace(SENTENCE, LUGANDA)
        refusal = client.post("/translate_file", data=ASKED, files={"file": ("a.json", "{}")})
        assert refusal.status_code == 400 and refusal.json()["error"].startswith("a.json is a JSON file")
        assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ({"json": ASKED | {"q": ""}}, 400, "missing q parameter"),
        ({"json": ASKED | {"q": [1]}}, 400, "list of texts"),
        ({"json": ASKED | {"target": "fr"}}, 400, "fr is not supported"),
        ({"json": ASKED | {"format": "pdf"}}, 400, "pdf format is not supported"),
        ({"json": ASKED | {"alternatives": "many"}}, 400, "alternatives"),
        ({"json": [ASKED]}, 400, "Invalid JSON"),
        ({"json": ASKED | {"q": "a" * 50_001}}, 413, "50,000 characters"),
        (
            {"content": iter([b"q=" + b"a" * 600_000] * 2), "headers": {"content-type": "application/json"}},
            413,
            "bytes",
        ),
        ({"json": ASKED, "headers": {"origin": "https://example.org"}}, 403, "API key"),
    ],
)
def test_a_bad_request_gets_libretranslates_kind_of_error(client, options, status, message):
    answer = client.post("/translate", **options)
    assert answer.status_code == status and message in answer.json()["error"]
    assert client.get("/health").json() == {"status": "ok", "waiting": 0}


def test_another_host_needs_a_key(command, monkeypatch):
    monkeypatch.delenv("SALT_TRANSFORMER_API_KEY", raising=False)
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it tried to listen"))
    status, _, message = command("serve", "--host", "0.0.0.0")
    assert status == 2 and "SALT_TRANSFORMER_API_KEY" in message


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGTERM to catch")
def test_the_key_is_checked_sigterm_finishes_the_work_and_nothing_is_logged(tmp_path):
    with (tmp_path / "log").open("w") as log, started(SALT_TRANSFORMER_API_KEY="secret", log=log) as (server, client):
        assert client.post("/translate", params=ASKED | {"api_key": "wrong"}).status_code == 403
        many = ASKED | {"q": [f"We have {n} children." for n in range(300)], "api_key": "secret"}
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(client.post, "/translate", json=many)
            while not answer.done() and not client.get("/health").json()["waiting"]:
                time.sleep(0.01)
            server.send_signal(signal.SIGTERM)
            assert len(answer.result().json()["translatedText"]) == 300
        server.wait(60)
    text = (tmp_path / "log").read_text()
    assert "children" not in text and " ctranslate2\n" in text and " torch\n" not in text


def test_requests_that_wait_are_batched_and_past_the_limit_refused(translator, monkeypatch):
    batches, may_go, passages = [], threading.Event(), translator.passages
    monkeypatch.setattr(queue, "MOST_WAITING", 5)
    monkeypatch.setattr(
        translator, "passages", lambda *args: may_go.wait() and not batches.append(args) and passages(*args)
    )

    async def ask():
        transport = httpx.ASGITransport(Api(translator, None).application())
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            waiting = [asyncio.create_task(client.post("/translate", json=ASKED)) for _ in range(8)]
            while sum(task.done() for task in waiting) < 3:
                await asyncio.sleep(0.01)
            may_go.set()
            return [*await asyncio.gather(*waiting), await client.post("/translate", json=ASKED)]

    answers = asyncio.run(ask())
    assert [answer.status_code for answer in answers] == [200] * 5 + [429] * 3 + [200]
    assert len(batches) <= 3 and {answer.json().get("translatedText") for answer in answers} == {LUGANDA, None}
