"""Which device to use, and what it is fast at."""

import ctypes
import os
import platform

import torch

from .model.errors import UsageError


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else CUDA, then MPS, then the CPU."""
    available = ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    known = available + [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name is not None and name not in known:
        raise UsageError(f"There is no device '{name}' here. Choose one of: {', '.join(known)}.")
    return torch.device(name or available[0])


def has_native_bf16(device: torch.device) -> bool:
    """Emulated bf16 is ten to a hundred times slower than float32, and torch's own checks count it as support."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "cpu":
        capabilities = torch.cpu.get_capabilities()
        # Intel's AVX-512 BF16 multiplies at half the rate of its float32, so there only the AMX unit counts.
        unit = "amx_bf16" if "Intel" in capabilities.get("cpu_name", "") else "avx512_bf16"
        return bool(capabilities.get(unit)) and torch.backends.mkldnn.is_available()
    return False


def training_precision(device: torch.device) -> str:
    """The fastest: `bf16` where it is native, `fp16` on an older NVIDIA GPU, and otherwise `float32`."""
    return "bf16" if has_native_bf16(device) else "fp16" if device.type == "cuda" else "float32"


def keep_freed_memory() -> None:
    """Stop glibc from returning each step's tensors to the system, only to fault them in again for the next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, most_mappings = -1, -4  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(most_mappings, 0)  # or a tensor of over 32 MB, such as the logits, gets fresh pages each time


def keep_few_kernels() -> None:
    """In bf16, oneDNN compiles a kernel for each shape and keeps the last 1,024, which fragments gigabytes of heap.

    Our batches have too many shapes for that to pay, so keep about one step's worth. It reads these on first use.
    """
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "64")
