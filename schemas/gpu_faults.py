"""The faults of a GPU that a user can mend, told by the wording of torch's and CUDA's errors."""

import re

from .messages import lazy_gettext

NO_GPU_MEMORY = lazy_gettext(
    "The GPU has too little free memory. End the other programs that use it (`nvidia-smi` lists them), or "
    "set the device to cpu."
)
_FAULTS = {
    "no kernel image is available|CUBLAS_STATUS_ARCH_MISMATCH": lazy_gettext(
        "This build of PyTorch has no kernels for the GPU. Install one that has, from "
        "https://pytorch.org/get-started/locally/: a V100 or a GTX 10xx needs the build for CUDA 12.6."
    ),
    "NVIDIA driver on your system is too old|CUDA driver version is insufficient": lazy_gettext(
        "The NVIDIA driver is too old for this build of PyTorch. Update the driver, or install the build "
        "for the CUDA version that `nvidia-smi` shows, from https://pytorch.org/get-started/locally/."
    ),
    "Found no NVIDIA driver": lazy_gettext(
        "PyTorch finds no CUDA device, as no NVIDIA driver is loaded. On a machine with a GPU, install the "
        "driver; in a container, pass the GPU in."
    ),
    "No CUDA GPUs are available": lazy_gettext(
        "PyTorch finds no CUDA device. If the machine has one, see that CUDA_VISIBLE_DEVICES names it."
    ),
    r"CUDA-capable device.* busy or unavailable": lazy_gettext(
        "The GPU is busy: another program has it to itself (`nvidia-smi` lists it). Wait for that to end, "
        "or name another GPU in CUDA_VISIBLE_DEVICES."
    ),
    # torch's own allocator, the driver's, and those of cuBLAS and cuDNN.
    r"CUDA (error: )?out of memory|CU(BLAS|DNN)_STATUS_\w*ALLOC\w*_FAILED": NO_GPU_MEMORY,
}


def gpu_fault(error: Exception) -> str | None:
    """The cause of an error and its fix, if it is such a fault. It quotes nothing of the error."""
    return next((fault for wording, fault in _FAULTS.items() if re.search(wording, str(error))), None)
