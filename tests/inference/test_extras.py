import sys
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement


def test_a_plain_install_brings_no_extra():
    plain = {Requirement(line).name for line in requires("salt-transformer") if "extra ==" not in line}
    assert {"torch", "ctranslate2"} <= plain
    assert not plain & {"gradio", "matplotlib", "scikit-learn"}


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [("gradio", "demo", ["demo"]), ("matplotlib", "plot", ["attention", "Rain", "--to", "lug", "--output", "a.png"])],
)
def test_a_command_that_lacks_its_extra_gives_the_install_line(command, monkeypatch, module, extra, arguments):
    monkeypatch.setitem(sys.modules, module, None)
    status, _, message = command(*arguments)
    assert status == 2
    assert f'pip install ".[{extra}]"' in message
