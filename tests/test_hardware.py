import pytest
import torch

from salt_transformer.hardware import has_native_bf16, training_precision


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="bf16 on a CPU needs oneDNN")
@pytest.mark.parametrize(
    ("name", "avx512_bf16", "amx_bf16", "native"),
    [
        ("AMD EPYC 9B14", True, False, True),
        ("AMD EPYC 7B13", False, False, False),
        ("Intel Xeon", True, True, True),
        ("Intel Xeon", True, False, False),
        ("Intel Core i5", False, False, False),
    ],
)
def test_bf16_follows_the_processor(monkeypatch, name, avx512_bf16, amx_bf16, native):
    real = dict(torch.cpu.get_capabilities())
    if "avx512_f" not in real:
        pytest.skip("not an x86 processor")
    processor = {"cpu_name": name, "avx512_bf16": avx512_bf16, "amx_bf16": amx_bf16}
    assert processor.keys() <= real.keys()  # torch still uses these names
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: real | processor)
    assert has_native_bf16(torch.device("cpu")) == native


@pytest.mark.parametrize(("native", "precision"), [(True, "bf16"), (False, "fp16")])
def test_a_gpu_that_only_emulates_bf16_gets_fp16(monkeypatch, native, precision):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: native or including_emulation)
    assert training_precision(torch.device("cuda")) == precision
