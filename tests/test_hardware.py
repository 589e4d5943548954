import pytest
import torch

from salt_transformer.hardware import has_native_bf16


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="bf16 on a CPU needs oneDNN")
@pytest.mark.parametrize("native", [True, False])
def test_bf16_follows_the_processor(monkeypatch, native):
    capabilities = dict(torch.cpu.get_capabilities())
    if "avx512_f" not in capabilities:
        pytest.skip("not an x86 processor")
    assert "avx512_bf16" in capabilities
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities | {"avx512_bf16": native})
    assert has_native_bf16(torch.device("cpu")) == native
