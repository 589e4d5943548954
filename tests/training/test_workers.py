import sys

import pytest
import torch
from safetensors.torch import load_file

from salt_transformer import train
from salt_transformer.training import stages
from salt_transformer.training.loop import recipe_trainer
from salt_transformer.training.preparing import varied_pairs
from salt_transformer.training.workers import worker_count

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux gets workers")


@pytest.mark.parametrize(("cores", "gpus", "count"), [(2, 1, 0), (8, 1, 3), (64, 1, 7), (16, 4, 1)])
def test_workers_share_the_cores_of_a_gpu_machine(monkeypatch, cores, gpus, count):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(cores))
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(gpus))
    assert (worker_count(torch.device("cuda")), worker_count(torch.device("cpu"))) == (count, 0)


def test_workers_change_no_weight(write_jsonl, write_recipe, reversed_rows, tmp_path, monkeypatch):
    monkeypatch.setattr(varied_pairs, "SHARE", 10)
    data, recipe = write_jsonl(reversed_rows(60)), write_recipe(steps=20, augment_share=0.5, masked_lm_share=0.3)
    assert train(data, tmp_path / "alone", recipe=recipe, device="cpu")["epochs"] > 2
    for module in (stages, recipe_trainer):
        monkeypatch.setattr(module, "worker_count", lambda device: 2)
    train(data, tmp_path / "helped", recipe=recipe, device="cpu")
    alone, helped = (load_file(tmp_path / name / "model.safetensors") for name in ("alone", "helped"))
    torch.testing.assert_close(helped, alone, atol=0, rtol=0)


def test_a_signal_to_every_process_still_saves_a_checkpoint(
    write_jsonl, write_recipe, reversed_rows, start_script, tmp_path
):
    """As Slurm and systemd send it."""
    script = """
import multiprocessing, os, signal, time
from salt_transformer import train
from salt_transformer.training.loop import recipe_trainer, schedule

recipe_trainer.worker_count = lambda device: 2

def on_step_begin(self, args, state, *rest, **kwargs):
    if state.global_step == 2:
        everyone = [os.getpid(), *(child.pid for child in multiprocessing.active_children())]
        assert len(everyone) == 3
        os.system(f"kill {' '.join(map(str, everyone))}")
        time.sleep(1)

schedule.Schedule.on_step_begin = on_step_begin
try:
    train(data, output, recipe=recipe, device="cpu")
except KeyboardInterrupt:
    pass
"""
    process = start_script(script, data=write_jsonl(reversed_rows(200)), output=tmp_path / "run", recipe=write_recipe())
    process.join(120)
    assert process.exitcode == 0 and (tmp_path / "run" / "checkpoints" / "checkpoint-3").is_dir()
