"""The server under load, on loopback: its rate beside the command's, its latency and memory, and a full queue.

python benchmarks/serving.py --data SALT
"""

import argparse
import http.client
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from common import COMMAND, measure, print_table

from salt_transformer import load_corpus


class Answer(NamedTuple):
    status: int
    text: str | None
    seconds: float


def send(port: int, lines: list[str]) -> list[Answer]:
    """One client, with one request after another."""
    connection, answers = http.client.HTTPConnection("127.0.0.1", port, timeout=120), []
    for line in lines:
        started, body = time.perf_counter(), json.dumps({"q": line, "source": "en", "target": "lg"})
        connection.request("POST", "/translate", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answers.append(
            Answer(response.status, json.load(response).get("translatedText"), time.perf_counter() - started)
        )
    connection.close()
    return answers


def load(port: int, lines: list[str], clients: int) -> tuple[list[Answer], float]:
    """The answers in order, and how many came in a second."""
    started, answers = time.perf_counter(), [Answer(0, None, 0)] * len(lines)
    with ThreadPoolExecutor(clients) as pool:
        for client, own in enumerate(pool.map(lambda client: send(port, lines[client::clients]), range(clients))):
            answers[client::clients] = own
    return answers, len(lines) / (time.perf_counter() - started)


def latencies(answers: list[Answer]) -> list[str]:
    cuts = quantiles([answer.seconds for answer in answers], n=100)
    return [f"{1000 * cuts[49]:.0f}", f"{1000 * cuts[98]:.0f}"]


def by_command(lines: list[str]) -> tuple[list[str], float]:
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "in.txt"), Path(folder, "out.txt")
        source.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        command = [*COMMAND, "translate", "--from", "eng", "--to", "lug"]
        seconds = (
            measure([*command, "--input", source, "--output", output]).seconds - measure([*command, "Rain"]).seconds
        )
        return output.read_text(encoding="utf-8").splitlines(), len(lines) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--requests", type=int, default=10_000)
    options = parser.parse_args()
    lines = list(dict.fromkeys(" ".join(text.split()) for text in load_corpus(options.data)["train"]["eng"]))
    lines, tenth = lines[: options.requests], options.requests // 10
    expected, command_rate = by_command(lines[: 2 * tenth])
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            port, rows, answers = int(server.stdout.readline().rpartition(":")[2]), [], []
            for part in (lines[: 2 * tenth], lines[2 * tenth : 6 * tenth], lines[6 * tenth :]):
                found, rate = load(port, part, 16)
                answers += found
                megabytes = psutil.Process(server.pid).memory_info().rss / 1e6
                rows.append(
                    [len(answers), f"{rate:.0f}", f"{rate / command_rate:.0%}", *latencies(found), f"{megabytes:.0f}"]
                )
            flood, _ = load(port, lines[:900], 300)
            after, _ = load(port, lines[:32], 16)
        finally:
            server.terminate()
    print_table(["Requests so far", "A second", "Of the command's rate", "Median ms", "99th percentile", "MB"], rows)
    same = sum(answer.text == line for answer, line in zip(answers, expected, strict=False))
    print(f"The command: {command_rate:.0f} a second. The same translation: {same} of {len(expected)}.")
    print(f"Lost: {sum(answer.status != 200 for answer in answers)}.")
    refused = [answer for answer in flood if answer.status == 429]
    print(f"300 clients: {len(refused)} of 900 refused; median and 99th percentile {latencies(refused)} ms.")
    print(f"Afterwards, {sum(answer.status == 200 for answer in after)} of 32 were answered.")


if __name__ == "__main__":
    main()
