"""The look-ups and products that make up most of a hop, each done the way that is quickest on a CPU."""

import warnings
from typing import Any

import torch
import torch.nn.functional as F
from scipy.sparse import csr_array
from torch import Tensor, nn

SHORT_TABLE = 150
ROUND_WALKS = 128
"""Walks are multiplied in multiples of this many, since oneDNN compiles a product anew for each size."""
_LARGE_PRODUCT = 2**22
_HAS_ONEDNN = torch.backends.mkldnn.is_available()


def pays_to_share(walks: Tensor) -> bool:
    """Whether to do once what is the same for several `walks`.

    A beam's walks have much in common, and training's little. A GPU would wait to count the distinct ones.
    """
    return walks.is_cpu and not torch.is_grad_enabled()


def examples_of(values: Tensor) -> tuple[Tensor, Tensor]:
    """The place of one of each of the distinct `values`, and each value's example among those.

    The first place is repeated, to make a round number.
    """
    distinct, example = values.unique(return_inverse=True)
    places = example.new_zeros(len(distinct) + -len(distinct) % ROUND_WALKS)
    return places.scatter_(0, example, torch.arange(len(values))), example


def pick(values: Tensor, places: Tensor) -> Tensor:
    """`values[places]` of a vector."""
    return values.index_select(0, places.flatten()).view_as(places)


def look_up(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`. On a CPU a long table's gradient is sparse, which spares a table of zeros.

    It needs a dense one to be added to, as `row_products` gives.
    """
    is_sparse = table.is_cpu and len(table) > SHORT_TABLE
    vectors = F.embedding(rows, table, sparse=is_sparse)
    if is_sparse and vectors.grad_fn:
        # Or else torch adds it a row at a time.
        vectors.grad_fn.register_hook(lambda gradients, _: (gradients[0].coalesce(),))
    return vectors


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear` of a matrix. A large one goes to oneDNN, which on AMD's processors is twice as fast."""
    if not (inputs.is_cpu and _HAS_ONEDNN) or len(inputs) * weight.numel() < _LARGE_PRODUCT:
        return F.linear(inputs, weight, bias)
    outputs: Tensor = _Linear.apply(inputs, weight, bias)  # type: ignore[no-untyped-call]
    return outputs


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def row_products(vectors: Tensor, table: Tensor, rows: Tensor) -> Tensor:
    """`vectors @ table[rows].mT`. For a short table it is quickest to multiply by all of it."""
    if _is_short(table, rows):
        every = linear(vectors.flatten(0, 1), table).view(*vectors.shape[:2], -1)
        return every.gather(2, rows[:, None].expand(-1, vectors.shape[1], -1))
    if not table.is_cpu:
        return vectors @ F.embedding(rows, table).mT
    products: Tensor = _RowProducts.apply(vectors, table, rows)  # type: ignore[no-untyped-call]
    return products


def add_row_products(sums: Tensor, vectors: Tensor, table: Tensor, rows: Tensor) -> Tensor:
    """`sums` plus the `row_products` of one vector a walk, in place. For a CPU, and without a gradient."""
    if _is_short(table, rows):
        return sums.add_(linear(vectors, table).gather(1, rows))
    return _add_cells(sums, vectors, table.detach(), rows)


def _is_short(table: Tensor, rows: Tensor) -> bool:
    # `_add_cells` cannot pick more rows than the table has.
    return len(table) <= max(SHORT_TABLE, rows.shape[1])


class _Linear(torch.autograd.Function):
    """oneDNN's linear layer, to which torch gives no gradient."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(inputs, weight)
        return _onednn(inputs, weight.contiguous(), bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        inputs, weight = ctx.saved_tensors
        gradient = gradient.contiguous()
        of_bias = gradient.sum(0) if ctx.needs_input_grad[2] else None
        return _onednn(gradient, weight.contiguous().T), _onednn(inputs.T, gradient.T).T, of_bias


def _onednn(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return outputs


class _RowProducts(torch.autograd.Function):
    """The products for a long table on a CPU, as the cells of a sparse matrix that has a row per vector.

    Autograd would keep `table[rows]` and build a gradient as large, which is slow to write and to add up.
    Both gradients are weighted sums of rows, and `embedding_bag` forms those without a copy.
    """

    @staticmethod
    def forward(ctx: Any, vectors: Tensor, table: Tensor, rows: Tensor) -> Tensor:
        rows = torch.cat([rows.int()] * vectors.shape[1], dim=1).view(-1, rows.shape[1])
        flat, table = vectors.detach().flatten(0, 1).contiguous(), table.detach()
        ctx.save_for_backward(flat, table, rows)
        return _add_cells(table.new_zeros(rows.shape), flat, table, rows).view(*vectors.shape[:2], -1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        flat, table, rows = ctx.saved_tensors
        by_vector = gradient.flatten(), rows.flatten(), _starts(rows)
        # SciPy transposes by counting, several times faster than torch sorts.
        transposed = csr_array(tuple(part.numpy() for part in by_vector), (len(flat), len(table))).tocsc()
        by_row = map(torch.from_numpy, (transposed.data, transposed.indices, transposed.indptr))
        return _sums(table, *by_vector).view(*gradient.shape[:2], -1), _sums(flat, *by_row), None


def _add_cells(sums: Tensor, vectors: Tensor, table: Tensor, rows: Tensor) -> Tensor:
    """Add to `sums` the cells `rows` of `vectors @ table.T`, and work out no others."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        # A row should name its columns once and in order, but the CPU's kernel takes them as they come.
        cells = torch.sparse_csr_tensor(
            _starts(rows), rows.flatten(), sums.view(-1), (len(vectors), len(table)), check_invariants=False
        )
    torch.sparse.sampled_addmm(cells, vectors, table.T, out=cells)
    return cells.values().view_as(sums)


def _starts(rows: Tensor) -> Tensor:
    return torch.arange(0, rows.numel() + 1, rows.shape[1], dtype=rows.dtype)


def _sums(table: Tensor, weights: Tensor, columns: Tensor, starts: Tensor) -> Tensor:
    """A sparse matrix times `table`."""
    return F.embedding_bag(
        columns, table, starts, mode="sum", per_sample_weights=weights, include_last_offset=True
    )
