"""Small tensor operations that several modules need."""

import torch
from torch import Tensor


def spans(start: Tensor, length: Tensor, total: int | None = None) -> tuple[Tensor, Tensor]:
    """Every index of the ranges `start[i] .. start[i] + length[i]`, as (i, index).

    Given `total`, the sum of the lengths, it does not wait for the device.
    """
    row = torch.repeat_interleave(length, output_size=total)
    shift = start - (length.cumsum(0) - length)
    return row, shift[row] + torch.arange(len(row), device=row.device)


def order_by(*columns: Tensor) -> Tensor:
    """The stable order that sorts rows by the first column, then the second, and so on."""
    order = torch.arange(len(columns[0]), device=columns[0].device)
    for column in reversed(columns):
        order = order[column[order].argsort(stable=True)]
    return order


def run_starts(*columns: Tensor) -> Tensor:
    """True for each row that differs from the row before it."""
    starts = torch.ones_like(columns[0], dtype=torch.bool)
    starts[1:] = torch.stack([column[1:] != column[:-1] for column in columns]).any(0)
    return starts


def bytes_as_tensor(data: bytes) -> Tensor:
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)


def tensor_as_bytes(tensor: Tensor) -> bytes:
    return tensor.cpu().numpy().tobytes()


def places_by_count(counts: Tensor, most: int) -> Tensor:
    """Number the `most` commonest items from 1. The rest get 0, as do those never counted."""
    places = counts.argsort(descending=True, stable=True).argsort() + 1
    return places * ((places <= most) & (counts > 0))


def places_in_runs(starts: Tensor) -> Tensor:
    """Each row's place in its run, from 0, given `run_starts`."""
    rows = torch.arange(len(starts), device=starts.device)
    return rows - rows[starts][starts.cumsum(0) - 1]
