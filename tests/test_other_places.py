"""Places that the tests can't run in, simulated."""

import importlib
import inspect
import json
import pkgutil
import re
import subprocess
import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import transformers
from packaging.requirements import Requirement

import salt_transformer
from salt_transformer.hardware import choose_device
from salt_transformer.model.errors import UsageError
from salt_transformer.model.versions import OLDEST_TRANSFORMERS

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OURS = {need.name: need.specifier for need in map(Requirement, PROJECT["dependencies"])}


def test_a_space_can_install_us_beside_gradios_extras():
    for need in map(Requirement, requires("gradio")):
        added = not need.marker or any(need.marker.evaluate({"extra": extra}) for extra in ("oauth", "mcp"))
        if added and (ours := OURS.get(need.name)):
            both = ours & need.specifier
            assert any(bound.version in both for bound in both), need


def test_transformers_is_bound_to_the_minor_version_that_is_tested():
    major, minor, *_ = transformers.__version__.split(".")
    assert OLDEST_TRANSFORMERS in OURS["transformers"] and f"{major}.{int(minor) + 1}" not in OURS["transformers"]


def test_each_private_name_that_we_override_exists_upstream():
    own = {"_note_use", "_borrowed_backend", "_encode_for_each_target", "_encoding_targets", "_check_weights"}
    own |= {"_holds_after", "_stage", "_left", "_more_to_come", "_peak"}
    modules = [found.name for found in pkgutil.walk_packages(salt_transformer.__path__, "salt_transformer.")]
    modules = [importlib.import_module(name) for name in modules if not name.endswith("__main__")]
    classes = {kind for module in modules for kind in vars(module).values() if isinstance(kind, type)}
    overridden = []
    for kind in (kind for kind in classes if kind.__module__.startswith("salt_transformer.")):
        upstream = [base for base in kind.__mro__ if base.__module__.startswith("transformers.")]
        for name in vars(kind).keys() - own if upstream else ():
            if re.search(rf"^    (def )?(?=_[a-z]){name}\b", inspect.getsource(kind), re.MULTILINE):
                overridden.append(name)
                looked_up = name in ("_reorder_cache", "_switch_to_input_mode", "_switch_to_target_mode")
                sources = "".join(Path(sys.modules[base.__module__].__file__).read_text("utf-8") for base in upstream)
                assert any(hasattr(base, name) for base in upstream) or (looked_up and f'"{name}"' in sources), name
    assert {"_save_checkpoint", "_encode_plus", "_init_weights"} <= set(overridden)


def test_the_copied_code_names_the_transformers_that_it_needs(make_model, tmp_path):
    make_model().save_pretrained(tmp_path / "saved")
    (tmp_path / "transformers.py").write_text('__version__ = "5.0.0"')
    done = subprocess.run([sys.executable, "-c", "import saved.configuration_salt"], cwd=tmp_path, capture_output=True)
    assert f"needs transformers {OLDEST_TRANSFORMERS}" in done.stderr.decode()


@pytest.mark.parametrize(("capability", "usable"), [((6, 0), False), ((7, 0), False), ((8, 9), True), ((13, 0), True)])
def test_a_gpu_that_torch_has_no_kernels_for_is_not_used(monkeypatch, recwarn, capability, usable):
    built = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_120", "compute_120"]
    gpu = {"is_available": True, "device_count": 1, "get_arch_list": built, "get_device_capability": capability}
    for name, answer in (gpu | {"get_device_name": "Tesla"}).items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    assert choose_device().type == ("cuda" if usable else "cpu")
    if not usable:
        assert "no kernels" in str(recwarn.pop().message)
        with pytest.raises(UsageError, match="no kernels for the Tesla"):
            choose_device("cuda")


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_gpu_keeps_no_plan_for_each_shape(monkeypatch, request, device):
    def set_up(self, **_):
        self.args = SimpleNamespace(device=torch.device(device), torch_empty_cache_steps=None)
        self.processing_class = None

    monkeypatch.setattr(transformers.Seq2SeqTrainer, "__init__", set_up)
    request.addfinalizer(lambda: torch.backends.cuda.enable_cudnn_sdp(True))
    trainer = salt_transformer.SaltTrainer()
    assert trainer.args.torch_empty_cache_steps if device == "mps" else not torch.backends.cuda.cudnn_sdp_enabled()


def test_on_colab_the_lab_removes_what_the_new_torch_breaks_and_asks_for_a_restart(monkeypatch):
    cells = json.loads((ROOT / "training" / "lab.ipynb").read_bytes())["cells"]
    setup = next("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    commands = []

    def installed():
        return [SimpleNamespace(name=name, version=str(bool(commands))) for name in ("torch", "pyarrow")]

    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    monkeypatch.setattr("importlib.metadata.distributions", installed)
    monkeypatch.setattr("importlib.metadata.packages_distributions", lambda: {"torch": ["torch"]})
    monkeypatch.setattr("subprocess.run", lambda command, **_: commands.append(command))
    with pytest.raises(SystemExit, match="Restart"):
        exec(setup, {})
    assert {"uninstall", "torchvision"} <= set(commands[1])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_a_full_disk_on_standard_output_gets_a_message():
    with Path("/dev/full").open("wb") as full:
        arguments = [sys.executable, "-m", "salt_transformer", "translate", "--to", "lug", "Rain fell."]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "No space left" in done.stderr and "Traceback" not in done.stderr
