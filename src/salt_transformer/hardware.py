"""Which device to use, and what it is fast at."""

import ctypes
import os
import platform
import re
import warnings

import torch

from .model.errors import UsageError


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else CUDA, then MPS, then the CPU."""
    gpus = range(torch.cuda.device_count() if torch.cuda.is_available() else 0)
    known = ["cuda"] * bool(gpus) + ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    known += [f"cuda:{index}" for index in gpus]
    if name is not None and name not in known:
        raise UsageError(f"There is no device '{name}' here. Choose one of: {', '.join(known)}.")
    device = torch.device(name or known[0])
    if device.type == "cuda" and not _has_kernels(device):
        problem = (
            f"This build of torch has no kernels for the {torch.cuda.get_device_name(device)}. "
            'Install a build for an older CUDA, from PyTorch\'s "Get Started" page'
        )
        if name is not None:
            raise UsageError(f"{problem}, or give --device cpu.")
        warnings.warn(f"{problem}. Until then, the CPU is used.", stacklevel=1)
        return torch.device("cpu")
    return device


def _has_kernels(gpu: torch.device) -> bool:
    """A binary (`sm_75`) runs on later GPUs of its own generation, and source (`compute_75`) on any later one."""
    major, minor = torch.cuda.get_device_capability(gpu)
    built = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))  # none, for AMD's GPUs
    return not built or any(
        (int(first), int(second)) <= (major, minor) and (kind == "compute" or int(first) == major)
        for kind, first, second in built
    )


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


def expect_many_shapes(device: torch.device) -> None:
    """An epoch has about a thousand shapes of batch, and torch's defaults suit a few. These last for the process."""
    if device.type == "cpu":
        keep_freed_memory()
        keep_few_kernels()
    elif device.type == "cuda":
        torch.backends.cuda.enable_cudnn_sdp(False)  # it is torch's choice on an H100, and plans anew for each shape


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
