"""The pathsum model: P(answer) = beta * P_history(answer) + (1 - beta) * P_new(answer).

Each of the patient's facts of the asked relation has a weight, and all new findings together weigh 1. So
P_history is the facts' weights normalised, and beta is their sum over one more than that sum.
"""

from typing import NamedTuple
from weakref import ref

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...schemas.study.models.pathsum import PathsumSettings
from ...schemas.study.models.training import Training
from ...schemas.tables.remarks import Remark
from ..batches import Batch, QuerySet, TypeSlice
from ..codes import LEVELS
from ..history import History
from ..interface import Attributions, Mode, Model
from ..ranking import reciprocal_ranks
from ..vocabulary import Vocabulary
from .code_embedding import CodeEmbedding, look_up
from .completion import completion_loss
from .history_channel import DECAY, HistoryChannel, decayed
from .state import PatientState, Pooled, zeroed

_TINY = 1e-30
_RIVALS = 20
_RECURRENCE_WEIGHT = 1e6
_LARGEST_LOG_WEIGHT = 20.0
"""The cap on a fact's log weight."""
_SMALLEST_ATTRIBUTION = 0.02
"""The least that a fact must add to be named, as a share of its candidate's probability."""


class Channels(NamedTuple):
    """Both channels' outputs for a batch, before they are mixed."""

    pooled: Pooled
    new: list[Tensor]
    """P_new for each part of the batch, as [its queries, its candidates]."""
    fact_weights: Tensor
    """[N] Each earlier fact's weight in the history channel."""
    odds: Tensor
    """[Q] The sum of a query's facts' weights: beta / (1 - beta)."""
    log_answers: Tensor
    """[Q] The logarithm of the number of answers to expect."""


class Pathsum(Model[PathsumSettings]):
    popularity: Tensor
    """[relations, entities] The logarithm of the training facts."""
    commonness: Tensor
    """[entities] The logarithm of the patients who have it, which no patient's repeats can give away."""
    is_recurrence: Tensor
    condenses = True

    def __init__(self, vocabulary: Vocabulary, settings: PathsumSettings) -> None:
        super().__init__(vocabulary, settings)
        relations, dimensions = vocabulary.relation_count, settings.dimensions
        self.register_buffer("popularity", torch.zeros(relations, vocabulary.entity_count))
        self.register_buffer("commonness", torch.zeros(vocabulary.entity_count))
        self.register_buffer("is_recurrence", torch.tensor(False))
        self._is_recurrence = False
        """That buffer's value, which a score can read without waiting for the device."""
        self.register_load_state_dict_post_hook(_note_fallback)  # type: ignore[no-untyped-call]
        self._last_scored: tuple[ref[Batch], Channels] | None = None
        self.findings = CodeEmbedding(vocabulary, dimensions, settings.embedded)
        self.state = PatientState(relations, dimensions, settings.dropout)
        self.history = HistoryChannel(relations)
        self.of_relation = nn.Parameter(torch.zeros(relations, dimensions))
        self.heads = zeroed(nn.Linear(dimensions, 2 * relations, bias=False))
        self.head_gains = nn.Parameter(torch.zeros(relations, 3))
        self.sibling_gains = nn.Parameter(torch.zeros(relations, LEVELS))

    def start(self, history: History, train: QuerySet, valid: QuerySet) -> None:
        facts, entities = history.training_facts(), self.vocabulary.entity_count
        counts = (facts.relation * entities + facts.object).bincount(minlength=self.popularity.numel())
        self.popularity.copy_((counts.view_as(self.popularity) + 0.5).log())
        patients = ((facts.subject * entities + facts.object).unique() % entities).bincount(
            minlength=entities
        )
        commonness = (patients + 2).log()
        self.commonness.copy_(commonness - commonness[facts.object].mean())
        self.findings.choose_rows(facts)
        self._training_answers = len(train.answers.row)

    def likeness(self, is_named: Tensor) -> Tensor:
        """An entity that training never saw counts only by its nearest family that has a known member."""
        entities, is_trained = len(is_named), (self.popularity > 0).any(0).cpu()
        likeness = torch.zeros(entities, dtype=torch.long)
        for level, parent in enumerate(self.findings.parents.cpu().T.flip(0)):
            is_known = torch.zeros_like(is_named).index_fill_(0, parent[is_named | is_trained], True)
            likeness = torch.where(is_known[parent], 1 + level * entities + parent, likeness)
        return torch.where(is_trained, 1 + LEVELS * entities + torch.arange(entities), likeness)

    def optimiser(self, training: Training) -> torch.optim.Optimizer:
        """Adam, whose weight decay is the prior's gradient. The gains serve many facts, so learn faster."""
        prior = self.settings.shrinkage / self._training_answers
        gains = [weights for name, weights in self.named_parameters() if name.endswith("_gains")]
        traits = [self.findings.traits]
        rest = [
            weights for weights in self.parameters() if not any(weights is other for other in gains + traits)
        ]
        groups = [
            {"params": gains, "weight_decay": prior / 10, "lr": 3 * training.learning_rate},
            {"params": traits, "weight_decay": prior / 5},
            {"params": rest, "weight_decay": prior + training.weight_decay},
        ]
        return torch.optim.Adam(groups, lr=training.learning_rate, fused=True)

    def loss(self, batch: Batch) -> Tensor:
        """The negative log-likelihood of how many answers each query has and of which they are, less their
        smoothed reciprocal ranks, and on few facts the loss of completing their records."""
        channels, answers = self._channels(batch), batch.answers
        loss = channels.log_answers.exp().sum() - channels.log_answers[answers.row].sum()
        loss = loss + channels.odds[answers.row].log1p().sum()
        for part, new in zip(batch.parts, channels.new, strict=True):
            weights = new + batch.scatter_sum(channels.fact_weights, part)
            row = answers.row[part.answers] - part.rows.start
            of_answers, rivals, number = _answers_and_rivals(batch, part, weights)
            rank = 1 + (number[row] * torch.sigmoid(2 * (rivals[row] - of_answers[:, None]))).sum(1)
            loss = loss - of_answers.sum() - self.settings.ranking_weight * rank.reciprocal().sum()
        weight = self.settings.completion_weight
        if weight and self._training_answers < self.settings.completion_below:
            loss = loss + weight * completion_loss(batch, self.findings, self.state, self.commonness)
        return loss / max(len(answers.row), 1)

    def finish(self, history: History, valid: QuerySet) -> Remark | None:
        """Fall back on recurrence unless validation shows a clear gain: the best epoch may be only lucky."""
        if not self.settings.margin:
            return None
        patient, learned = reciprocal_ranks(self, history, valid)
        self._is_recurrence = True
        gain = learned - reciprocal_ranks(self, history, valid)[1]
        surplus = gain.new_zeros(self.vocabulary.node_count).index_add_(0, patient, gain - gain.mean())
        self.is_recurrence.copy_(gain.sum() <= self.settings.margin * surplus.norm())
        _note_fallback(self)
        return Remark.of("ranks_as_recurrence") if self._is_recurrence else None

    def score(self, batch: Batch, mode: Mode = "full") -> Tensor:
        """The logarithm of P times the answers expected, which is near the chance of being recorded."""
        channels = self._channels_as_scored(batch) if mode == "without_history" else self._channels(batch)
        self._last_scored = None if torch.is_grad_enabled() else (ref(batch), channels)
        (probabilities,) = channels.new
        if mode != "without_history":
            probabilities = (probabilities + batch.scatter_sum(channels.fact_weights, batch.parts[0])) / (
                1 + channels.odds[:, None]
            )
        return (probabilities + _TINY).log() + channels.log_answers[:, None]

    def beta(self, batch: Batch) -> Tensor:
        odds = self._channels_as_scored(batch).odds
        return odds / (1 + odds)

    def explain(self, batch: Batch, candidates: Tensor) -> Attributions:
        """Weigh each fact by the probability that the candidate would lose without it.

        That is exact in the history channel, and a first-order estimate in the other.
        """
        channels, seen = self._channels_as_scored(batch), batch.timelines
        (new,), query = channels.new, seen.row  # A scoring batch has a timeline per query, in their order.
        column, asked = candidates - batch.candidates.start, batch.query_of_fact < len(batch)
        new_weights = new.gather(1, column)
        totals = new_weights + batch.scatter_sum(channels.fact_weights, batch.parts[0]).gather(1, column)
        embedded = look_up(self.findings.embedding, self.findings.rows_of(seen.relation, seen.object))
        pooled = (channels.pooled.weights.T[..., None] * embedded[:, None]).flatten(1)
        pulls = self._pool_gradients(batch, channels, column).flatten(2)[..., : pooled.shape[1]]
        kinship = self.sibling_gains[seen.relation] * (decayed(seen) * asked)[:, None]
        found = []
        for place, candidate in enumerate(candidates[query].T):
            siblings = self.findings.parents[seen.object] == self.findings.parents[candidate]
            push = (pooled * pulls[query, place]).sum(1) + (kinship * siblings).sum(1)
            weight = -new_weights[query, place] * (-push.clamp(min=0)).expm1() * ~self.is_recurrence
            weight += channels.fact_weights * (asked & (seen.object == candidate))
            kept = weight > _SMALLEST_ATTRIBUTION * totals[query, place]
            found.append(
                (query[kept], candidate[kept], seen.fact[kept], (weight / (1 + channels.odds[query]))[kept])
            )
        return Attributions.of_single_facts(*map(torch.cat, zip(*found, strict=True)))

    def _channels_as_scored(self, batch: Batch) -> Channels:
        """Beta, the other mode and the evidence are asked right after a batch's scores, and rest on those."""
        last = self._last_scored
        return last[1] if last and last[0]() is batch else self._channels(batch)

    def _channels(self, batch: Batch) -> Channels:
        seen, relation = batch.timelines, batch.queries.relation
        pooled = self.state.pool(batch, self.findings)
        state = self.state(pooled.pools, pooled.details).index_select(0, batch.timeline_of)
        wanted = state * (1 + self.of_relation[relation])
        new, fit = [], torch.zeros_like(seen.lag, dtype=torch.float)
        for part in batch.parts:
            fits = self._fits(batch, part, wanted[part.rows])
            new.append(_softmax(batch, part, fits + self._popularity(batch, part)))
            fit = fit + F.pad(fits.flatten(), (0, 1)).index_select(0, batch.cells(part))
        traits = look_up(self.findings.traits[:, 1:], self.findings.rows[0, seen.object])
        heads = self.heads(state).unflatten(1, (-1, 2))[
            torch.arange(len(batch), device=state.device), relation
        ]
        gains, query = self.head_gains[relation], batch.query_of_fact
        gate = F.pad(heads[:, 0] + gains[:, 0], (0, 1)).index_select(0, query)
        weights = (
            (self.history(batch, self.commonness[seen.object], fit, traits) + gate)
            .clamp(max=_LARGEST_LOG_WEIGHT)
            .exp()
        )
        if not self.training and self._is_recurrence:
            # Recurrence is the mixture's limit as beta goes to 1, where popularity only breaks ties.
            weights = _RECURRENCE_WEIGHT * DECAY ** (seen.lag - 1).double()
            new = [_softmax(batch, part, self._popularity(batch, part).double()) for part in batch.parts]
        # Beside the decay, little tells apart the repeats that are old enough to be folded.
        weights = weights * seen.repeats.by_decay(DECAY).to(weights.dtype)
        sums = torch.stack([weights, seen.lag == 1], dim=1)
        odds, last_time = sums.new_zeros(len(batch) + 1, 2).index_add(0, query, sums)[:-1].unbind(1)
        log_answers = heads[:, 1] + gains[:, 1] + (1 + gains[:, 2]) * (0.5 + 0.8 * last_time).log()
        return Channels(pooled, new, weights, odds, log_answers)

    def _popularity(self, batch: Batch, part: TypeSlice) -> Tensor:
        popularity = self.popularity[:, batch.columns.entity[part.candidates]]
        return popularity.index_select(0, batch.queries.relation[part.rows])

    def _fits(self, batch: Batch, part: TypeSlice, wanted: Tensor) -> Tensor:
        """[the part's queries, its candidates] How much likelier each is than its popularity says."""
        candidates = batch.columns.entity[part.candidates]
        bias = look_up(self.findings.traits[:, :1], self.findings.rows[0, candidates])[:, 0]
        fits = torch.addmm(bias, wanted, self.findings.answers(candidates).T)
        recurrence = batch.scatter_sum(decayed(batch.timelines), part)
        gains = self.sibling_gains[batch.queries.relation[part.rows]]
        for level, parent in enumerate(batch.column_of(self.findings.parents[candidates].T, part)):
            family = torch.zeros_like(recurrence).index_add_(1, parent, recurrence).clamp_(max=1)
            fits = torch.addcmul(fits, gains[:, level, None], family.gather(1, parent.expand_as(family)))
        return fits

    def _pool_gradients(self, batch: Batch, channels: Channels, column: Tensor) -> Tensor:
        """[Q, k, pools, dimensions] The gradient of each candidate's log P_new by the pools."""
        answers = self.findings.answers(batch.candidates)
        over_others = answers[column] - (channels.new[0].float() @ answers)[:, None]
        direction = over_others * (1 + self.of_relation[batch.queries.relation, None])
        pools, _, details = channels.pooled
        with torch.enable_grad():
            pools = pools.detach()[:, None].repeat(1, column.shape[1], 1, 1).requires_grad_()
            state = self.state(pools, details[:, None].expand(-1, column.shape[1], -1))
            return torch.autograd.grad(state, pools, direction)[0]


def _softmax(batch: Batch, part: TypeSlice, logits: Tensor) -> Tensor:
    """The probability of each entity of a column."""
    of_columns, sizes = logits.softmax(1), batch.sizes(part)
    return of_columns if sizes is None else of_columns / (of_columns @ sizes.to(logits.dtype))[:, None]


def _answers_and_rivals(batch: Batch, part: TypeSlice, weights: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The log weights of the answers and of each query's best wrong columns, and how many of its `_RIVALS`
    each of those holds. One look-up reads them all, so that the gradient is written into one table."""
    answers, (rows, width) = batch.answer_cells(part), part.shape
    wrong = weights.detach().flatten().index_fill(0, answers, 0).view(rows, width)
    best, column = wrong.topk(min(_RIVALS, width))
    rivals = column + width * torch.arange(rows, device=column.device)[:, None]
    found = weights.flatten().index_select(0, torch.cat([answers, rivals.flatten()]))
    of_answers, of_rivals = found.split([len(answers), best.numel()])
    of_rivals = of_rivals.view_as(best) * (best > 0)  # With few candidates, answers are among the best.
    so_far = batch.columns.size[part.candidates][column].cumsum(1).clamp(max=_RIVALS)
    return (of_answers + _TINY).log(), (of_rivals + _TINY).log(), F.pad(so_far, (1, 0)).diff()


def _note_fallback(model: Pathsum, *_: object) -> None:
    model._is_recurrence = bool(model.is_recurrence)
