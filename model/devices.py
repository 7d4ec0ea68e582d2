"""Choosing the device, and what is done otherwise on a GPU."""

import logging
import subprocess
import warnings
from functools import cache
from typing import TypeVar

import torch
from torch import Tensor

from ..schemas.errors import UserError, worded
from ..schemas.gpu_faults import gpu_fault
from ..schemas.messages import lazy_gettext
from ..schemas.study.experiment import Device

CPU, GPU = torch.device("cpu"), torch.device("cuda", 0)
Tensors = TypeVar("Tensors")

_BYTES_PER_BATCH = 4 * 2**30
"""The GPU memory to allow for a scoring batch of the size that the CPU takes."""

log = logging.getLogger(__name__)


def choose_device(device: Device) -> torch.device:
    """The GPU, if it is allowed and works. Where one goes unused under `auto`, a warning says why."""
    if device == "cpu":
        return CPU
    if not (obstacle := _obstacle()):
        # By default cuDNN rounds to 10 bits in convolutions and recurrent layers, which the CPU does not.
        torch.backends.cudnn.allow_tf32 = False
        return GPU
    if device == "cuda":
        raise UserError(
            lazy_gettext("The device cuda cannot be used, but cpu can. {obstacle}", obstacle=obstacle)
        )
    if _has_gpu():
        _warn_once(worded(_unused(obstacle)))
    return CPU


def serving_device(device: Device) -> torch.device:
    """The device for a trained model. A study that trains on a GPU is often served without one."""
    return choose_device("cpu" if device == "cpu" else "auto")


def why_gpu_is_unused() -> str | None:
    """The warning that `auto` would give on this machine, for another to show."""
    return _unused(obstacle) if _has_gpu() and (obstacle := _obstacle()) else None


def keep_off_gpu(optimiser: torch.optim.Optimizer) -> None:
    """At each step torch asks CUDA for its stream, even for weights on the CPU. A busy card would refuse."""
    vars(optimiser)["_accelerator_graph_capture_health_check"] = lambda: None


def batch_scale(device: torch.device) -> int:
    """How many times as large as on the CPU a scoring batch may be, by the memory that is free now."""
    if device == CPU:
        return 1
    # The driver counts what torch keeps for reuse as taken.
    kept = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return max((torch.cuda.mem_get_info(device)[0] + kept) // _BYTES_PER_BATCH, 1)


def sent_to_cpu(tensors: Tensors) -> Tensors:
    """Start copying a tensor, or named tuples of them, to the CPU. Read no copy before `wait_for`."""
    if isinstance(tensors, Tensor):
        return tensors.to(CPU, non_blocking=True)  # type: ignore[return-value]
    return tensors._make(map(sent_to_cpu, tensors))  # type: ignore[attr-defined, call-overload, no-any-return]


def wait_for(device: torch.device) -> None:
    """Wait until the device has done all that it was given."""
    if device != CPU:
        torch.cuda.synchronize(device)


def _obstacle() -> str | None:
    """What keeps torch from the GPU, and the fix.

    It is found by a small computation: `is_available` is true of a busy card, and of one that torch has no
    kernels for.
    """
    if not torch.backends.cuda.is_built():
        return lazy_gettext(
            "This build of PyTorch is for the CPU alone, and so finds no CUDA device. Install a CUDA build "
            "from https://pytorch.org/get-started/locally/."
        )
    try:
        with warnings.catch_warnings(action="ignore"):  # torch tells of the same faults, at length.
            ones = torch.ones(8, 8, device=GPU)
            (ones @ ones).sum().item()
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        # No record has been near this error, so it may be quoted.
        return gpu_fault(error) or lazy_gettext(
            "CUDA fails with '{error}'. See that `nvidia-smi` works; a new driver needs a restart.",
            error=str(error).partition("\n")[0],
        )
    return None


@cache
def _has_gpu() -> bool:
    """Whether NVIDIA's driver lists a GPU. A build of torch for the CPU cannot tell."""
    try:
        listing = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, timeout=20, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return torch.cuda.device_count() > 0
    return b"GPU 0" in listing.stdout


def _unused(obstacle: str) -> str:
    return lazy_gettext("The GPU goes unused, and the CPU does the work. {obstacle}", obstacle=obstacle)


@cache
def _warn_once(warning: str) -> None:
    log.warning("%s", warning)
