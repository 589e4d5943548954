"""Two real CPU processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import salt_transformer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="gloo's loopback interface is named for Linux")

CONFIGS = Path(__file__).parents[2] / "training" / "accelerate"
STEPS = 20
BATCH_TOKENS = {"train": 520, "pretrain": 400}  # for an odd number of batches, which two cannot share evenly

# The real command, but it notes the batches in an epoch and the threads that are left at the very end, and can stop as
# if by Ctrl-C after a given step is saved.
WATCHED = """
import atexit, os
from pathlib import Path

@atexit.register
def note_threads():
    names = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
    Path(f"threads{os.environ['RANK']}").write_text("".join(names))

from salt_transformer.cli.app import main
from salt_transformer.training.loop.schedule import Schedule

def on_save(self, args, state, control, train_dataloader, saved=Schedule.on_save, **kwargs):
    saved(self, args, state, control)
    Path(f"rank{args.process_index}").write_text(f"{len(train_dataloader)} {state.global_step}")
    if state.global_step == int(os.environ["STOP_AT"]):
        os._exit(0)

Schedule.on_save = on_save
main()
"""

# What a launcher does for each process.
FORKED = """
import os, runpy, sys, torch
os.chdir(folder)
os.environ.update(environment)
torch.set_num_threads(1)
sys.argv = arguments
runpy.run_path(arguments[0], run_name="__main__")
"""


def fork_two(start_script, folder, arguments, environment, port):
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    processes = []
    try:
        for rank in "01":
            variables = environment | group | {"RANK": rank, "LOCAL_RANK": rank}
            names = {"folder": folder, "arguments": list(map(str, arguments)), "environment": variables}
            processes.append(start_script(FORKED, **names))
        for process in processes:
            process.join(300)
            assert process.exitcode == 0
    finally:
        for process in processes:
            process.kill()


@pytest.fixture
def launch(tmp_path, start_script, write_jsonl, reversed_rows):
    data = write_jsonl(reversed_rows(100))
    (tmp_path / "watched.py").write_text(WATCHED)

    def run(command, recipe, output, launcher="torchrun", stop_at=0, more=()):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = ["--data", data, "--recipe", recipe, "--output", output, "--device", "cpu", *more]
        environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1", "STOP_AT": str(stop_at)}
        if launcher == "fork":
            return fork_two(start_script, tmp_path, ["watched.py", command, *options], environment, port)
        start = {
            "torchrun": [
                "torch.distributed.run",
                "--nproc-per-node=2",
                "--master-addr=127.0.0.1",
                f"--master-port={port}",
            ],
            "accelerate": [
                *("accelerate.commands.launch", "--config_file", CONFIGS / "one-machine.yaml"),
                *("--main_process_ip", "127.0.0.1", "--main_process_port", str(port)),
            ],
        }[launcher]
        result = subprocess.run(
            [sys.executable, "-m", *start, "watched.py", command, *options],
            **{"cwd": tmp_path, "env": environment, "capture_output": True, "encoding": "utf-8", "timeout": 300},
        )
        assert result.returncode == 0, result.stderr
        return result

    run.data = data
    return run


def seen(folder):
    """The batches in an epoch and the last step, on which the two processes must agree."""
    [text] = {(folder / f"rank{rank}").read_text() for rank in range(2)}
    return tuple(map(int, text.split()))


def weights(folder):
    return load_file(folder / "model.safetensors")


def record(folder):
    return json.loads((folder / "training_run.json").read_text())


@pytest.mark.parametrize(
    ("command", "launcher", "fields"),
    [("train", "torchrun", {"masked_lm_share": 0.3}), ("pretrain", "accelerate", {})],
)
def test_two_processes_equal_one(launch, write_recipe, tmp_path, command, launcher, fields):
    recipe = write_recipe(steps=STEPS, dropout=0, dev_pairs=7, batch_tokens=BATCH_TOKENS[command], **fields)
    result = launch(command, recipe, "two", launcher)
    one = getattr(salt_transformer, command)(launch.data, tmp_path / "one", recipe=recipe, device="cpu")

    batches, steps = seen(tmp_path)
    assert batches % 2 == 1 and batches < steps == STEPS
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-4, rtol=0)
    assert record(tmp_path / "two")["processes"] == 2
    assert record(tmp_path / "two")["best"] == one["best"]
    assert result.stdout.count("Finished") == result.stderr.count("Model:") == 1
    for rank in range(2):  # one that is left aborts the process now and then
        assert "gloo" not in (tmp_path / f"threads{rank}").read_text()


@pytest.mark.parametrize("command", ["train", "pretrain"])
def test_a_resumed_run_equals_an_unbroken_one(launch, write_recipe, tmp_path, command):
    recipe = write_recipe(steps=STEPS, dropout=0.1, batch_tokens=BATCH_TOKENS[command], checkpoint_minutes=1e-9)
    launch(command, recipe, "unbroken", "fork")
    launch(command, recipe, "resumed", "fork", stop_at=11)
    batches, steps = seen(tmp_path)
    assert batches % 2 == 1 and batches < steps == 11 and steps % batches  # inside a later epoch
    assert "Resuming from step 11" in launch(command, recipe, "resumed").stderr
    torch.testing.assert_close(weights(tmp_path / "resumed"), weights(tmp_path / "unbroken"), atol=0, rtol=0)


def test_processes_agree_on_the_end_of_a_time_budget_even_with_one_row_a_batch(launch, write_recipe, tmp_path):
    launch("train", write_recipe(steps=None, minutes=0.1, batch_tokens=1), "run", "fork")
    assert seen(tmp_path)[1] == record(tmp_path / "run")["steps"]
    assert all(weight.isfinite().all() for weight in weights(tmp_path / "run").values())


def test_two_processes_back_translate_once_and_both_go_on(launch, write_recipe, reversed_rows, tmp_path):
    (text := tmp_path / "more.qab.txt").write_text("\n".join(row["qab"] for row in reversed_rows(200)))
    launch("train", write_recipe(steps=6, masked_lm_share=0.5), tmp_path / "run", "fork", more=["--monolingual", text])
    record = json.loads((tmp_path / "run" / "training_run.json").read_text())
    assert record["finished"] and record["processes"] == 2 and record["data"]["back_translated_pairs"] > 0
    assert (tmp_path / "rank0").read_text() == (tmp_path / "rank1").read_text()
