"""A stand-in for a GPU, which computes on the CPU. It shows nothing of CUDA's kernels or speed.

As a GPU does, it refuses operations that mix devices, rounds otherwise than the CPU, breaks the ties of
`topk` otherwise, and leaves a `non_blocking` copy unfit to read until the next wait. It notes each wait.
"""

import traceback
import warnings
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map

from cgtkg.model import devices

DEVICE = torch.device("meta")
aten = torch.ops.aten
_INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
_ROUNDED = {aten.mm, aten.addmm, aten.bmm}
_SIZED_BY_VALUES = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


class OnDevice(Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        tensor = Tensor._make_wrapper_subclass(
            cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device=DEVICE
        )
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, arguments=(), keywords=None):
        raise AssertionError("a tensor has outlived its device")

    def __repr__(self):
        return f"OnDevice({self.held})"

    def __deepcopy__(self, memo):
        return self.detach().clone()


class Gpu(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.waits = Counter()
        """By the line of cgtkg that waited."""
        self._copying = []

    def wait(self, *_):
        ours = [frame for frame in traceback.extract_stack(limit=30) if "/model/" in frame.filename]
        self.waits[f"{Path(ours[-1].filename).name}:{ours[-1].lineno}" if ours else "elsewhere"] += 1
        while self._copying:
            target, values = self._copying.pop()
            target.copy_(values)

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        keywords, kind = dict(keywords or {}), operation.overloadpacket
        tensors = [leaf for leaf in tree_leaves((arguments, keywords)) if isinstance(leaf, Tensor)]
        is_from_device, target = any(isinstance(one, OnDevice) for one in tensors), keywords.get("device")
        if not is_from_device and target != DEVICE:
            return operation(*arguments, **keywords)
        is_for_device = target == DEVICE if target else isinstance(tensors[0], OnDevice) or kind != aten.copy_
        on_cpu = [one for one in tensors if not isinstance(one, OnDevice) and one.dim()]
        if kind in (aten._to_copy, aten.copy_):
            crosses = isinstance(tensors[-1], OnDevice) != is_for_device
            waits = crosses and not (keywords.get("non_blocking") or any(arguments[2:]))
        elif kind in _INDEXING:
            indices = [index for index in arguments[1] if index is not None]
            assert isinstance(arguments[0], OnDevice), "a tensor on the CPU is indexed from the device"
            assert all(any(one is index for index in indices) for one in on_cpu), "values are on the CPU"
            waits = bool(on_cpu) or any(index.dtype == torch.bool for index in indices)
        else:
            assert not (on_cpu and is_from_device), f"{operation} mixes devices"
            waits = _SIZED_BY_VALUES & {*operation.tags} and keywords.get("output_size") is None
        if waits:
            self.wait()

        held, held_keywords = tree_map(lambda one: getattr(one, "held", one), (arguments, keywords))
        result = _computed(operation, held, held_keywords | ({"device": "cpu"} if target else {}))
        if not is_for_device:
            if kind == aten._to_copy and not waits:
                self._copying.append((result, result.clone()))
                result.fill_(-1)
            return result
        result = tree_map(lambda one: OnDevice(one) if isinstance(one, Tensor) else one, result)
        if result is not None and (operation._schema.is_mutable or operation.is_view):
            return return_and_correct_aliasing(operation, arguments, keywords, result)
        return result


def _computed(operation, arguments, keywords):
    if operation.overloadpacket == aten.topk:
        values, dimension = arguments[0], arguments[2] if len(arguments) > 2 else -1
        best, places = operation(values.flip(dimension), *arguments[1:], **keywords)
        return best, values.shape[dimension] - 1 - places
    if operation.overloadpacket in _ROUNDED and not keywords:
        return operation(*(one.double() for one in arguments)).to(arguments[0].dtype)
    return operation(*arguments, **keywords)


class _Conversions(TorchFunctionMode):
    """What torch does without dispatching."""

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        keywords = keywords or {}
        if function in (torch.tensor, torch.as_tensor) and keywords.get("device") == DEVICE:
            return function(*arguments, **keywords | {"device": None}).to(DEVICE)
        if arguments and isinstance(arguments[0], OnDevice):
            if function == Tensor.data.__set__:
                arguments[0].held = arguments[1].held
            if function is Tensor.tolist:
                return arguments[0].cpu().tolist()
            if function is Tensor.new_tensor:
                return torch.tensor(arguments[1], **{"dtype": arguments[0].dtype} | keywords).to(DEVICE)
        return function(*arguments, **keywords)


@contextmanager
def simulated_gpu(gigabytes=8):
    """Within the block, `cuda` and `auto` choose the stand-in, which has this much memory free."""
    gpu = Gpu()
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        patch.setattr(devices, "GPU", DEVICE)
        patch.setattr(torch.backends.cuda, "is_built", lambda: True)
        patch.setattr(torch.cuda, "synchronize", gpu.wait)
        patch.setattr(torch.cuda, "mem_get_info", lambda _: (gigabytes * 2**30,) * 2)
        patch.setattr(torch.cuda, "get_device_name", lambda _: "Stand-in")
        for name in (
            "memory_reserved",
            "memory_allocated",
            "max_memory_allocated",
            "reset_peak_memory_stats",
        ):
            patch.setattr(torch.cuda, name, lambda _: 0)
        patch.setitem(
            torch.optim.Adam._init_group.__globals__, "_device_dtype_check_for_fused", lambda _: None
        )
        with _Conversions(), gpu:
            yield gpu
