"""A long record's old facts, folded so that a query need not read them one by one.

A query reads its record's last `RECENT_VISITS` whole. Before those it reads each finding, a relation with an
entity, only where it was last stated. Running sums give what the finding's earlier repeats add.
"""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from .tensors import order_by, run_starts, spans

RECENT_VISITS = 128
"""A fact that loses a fifth of its weight with each visit has 4e-13 of it left after this many."""
_LONGEST_RECORD = 100_000
"""The visits up to which a mixture of decays equals a power of the lag, to float rounding."""
_STEP = 0.5


class OldFacts:
    """An index of the facts that lie `RECENT_VISITS` or more before their subject's last."""

    def __init__(
        self, subject: Tensor, finding: Tensor, visit: Tensor, device: torch.device, *, is_folded: bool
    ) -> None:
        """The columns are those of `History.facts`, on the CPU."""
        self._subject, self._visit = subject, visit
        last = visit[torch.searchsorted(subject, subject, right=True) - 1]
        fact = ((visit <= last - RECENT_VISITS) & is_folded).nonzero()[:, 0]
        self._old, self._old_keys = fact, subject[fact] * 2**32 + visit[fact]
        fact = fact[order_by(subject[fact], finding[fact])]
        is_first = run_starts(subject[fact], finding[fact])
        run = is_first.cumsum(0) - 1
        self._firsts, runs = fact[is_first].sort()
        self._longest_run = int(run.bincount(minlength=1).max())
        self._runs, self._fact, self._keys, self._is_first, self._gaps = (
            column.to(device)
            for column in (runs, fact, run * 2**32 + fact, is_first, visit[fact] - visit[fact].roll(1))
        )
        self._sums: dict[tuple[float, ...], Tensor] = {}

    def fold(self, start: Tensor, count: Tensor) -> Tensor:
        """Cut spans of facts, as `History.own_facts` gives them, into their recent and old parts. On the CPU.

        Gives [4, spans]: the start and count of the recent facts, and of the old ones' findings.
        """
        old = torch.zeros_like(count)
        if len(self._old):
            last = (start + count - 1).clamp(min=0)
            horizon = self._subject[last] * 2**32 + self._visit[last] - RECENT_VISITS
            old = torch.searchsorted(self._old_keys, horizon, right=True) - torch.searchsorted(
                self._old, start
            )
            old = old * (count > 0)
        first, end = (torch.searchsorted(self._firsts, fact) for fact in (start, start + old))
        return torch.stack([start + old, count - old, first, end - first])

    def latest(
        self, recent: Tensor, first: Tensor, count: Tensor, total: int
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For each of `fold`'s findings: its span, its last fact before `recent`, and its place here."""
        row, finding = spans(first, count, total)
        place = torch.searchsorted(self._keys, self._runs[finding] * 2**32 + recent[row]) - 1
        return row, self._fact[place], place

    def running_sums(self, decays: tuple[float, ...], dtype: torch.dtype) -> Tensor:
        """[places, decays] The sum of decay ** visits apart, over a fact and its earlier repeats."""
        if decays not in self._sums:
            self._sums[decays] = torch.stack([self._scan(decay).to(dtype) for decay in decays], dim=1)
        return self._sums[decays]

    def _scan(self, decay: float) -> Tensor:
        """Solve sum[i] = 1 + kept[i] * sum[i - 1], by doubling how far back each place has looked."""
        kept = (decay ** self._gaps.double()).masked_fill(self._is_first, 0)
        sums, reach = torch.ones_like(kept), 1
        while reach < self._longest_run:
            sums[reach:] += kept[reach:] * sums[:-reach]
            kept[reach:] = kept[reach:] * kept[:-reach]
            reach *= 2
        return sums


class Repeats(NamedTuple):
    """What each of a batch's N facts stands for. Multiply a fact's weight by it, to count the folded ones.

    It is 1 for all but the first facts, which are the last of an old finding.
    """

    old: OldFacts
    place: Tensor
    """Those facts' places in `old`."""
    lag: Tensor
    """[N]"""

    def by_decay(self, decay: float) -> Tensor:
        """[N] For weights that are `decay ** lag`, in double precision."""
        if not len(self.place):
            return torch.ones_like(self.lag, dtype=torch.float64)
        return self._padded(self.old.running_sums((decay,), torch.float64)[self.place, 0])

    def times(self) -> Tensor:
        """[N] For weights that never fade."""
        return self.by_decay(1.0).float()

    def by_power(self, *powers: float) -> Tensor:
        """[powers, N] For weights that are `lag ** -power`.

        Such a weight is a mixture of decays: the integral of rate ** (power - 1) * exp(-rate * lag) over all
        rates, divided by gamma(power). The trapezoid rule sums that on a double-exponential grid.
        """
        if not len(self.place):
            return torch.ones(len(powers), len(self.lag), device=self.lag.device)
        grid = torch.arange(-4, math.log(25 * _LONGEST_RECORD / RECENT_VISITS), _STEP, dtype=torch.float64)
        rates = (grid - (-grid).exp()).exp() / _LONGEST_RECORD
        widths = _STEP * (1 + (-grid).exp())
        shares = torch.stack([widths * rates**power / math.gamma(power) for power in powers])
        sums = self.old.running_sums(tuple((-rates).exp().tolist()), torch.float32).index_select(
            0, self.place
        )
        halvings, shares = (
            values.float().to(sums.device, non_blocking=True) for values in (rates / math.log(2), shares)
        )
        # A CPU is quicker at exp2 than at exp, and slow at the numbers near zero that the clamp leaves out.
        decayed = torch.outer(self.lag[: len(sums)].float(), -halvings).clamp_(min=-58).exp2_()
        return self._padded((shares @ sums.mul_(decayed).T) / (shares @ decayed.T))

    def _padded(self, of_old: Tensor) -> Tensor:
        return F.pad(of_old, (0, len(self.lag) - len(self.place)), value=1.0)
