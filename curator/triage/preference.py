"""What a team keeps and skips, as a correction to the built-in log-odds.

It is a logistic regression with those log-odds as its offset, so a few decisions move it little.
There are far fewer decisions than features, so it is solved in the dual, over their similarities.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from curator.triage.features import Features, Numbers

# Prior variances of the weights. Wording tells one team nearly everything and another nothing, so
# these are averaged by how well each explains the decisions.
_WORDING_VARIANCES = (6.0, 15.0, 40.0, 100.0)
_MEASURE_VARIANCES = (0.02, 0.06, 0.2)
_OFFSET_VARIANCE = 0.16
_INTERCEPT_VARIANCE = 4.0
_MOST_TO_WEIGH_VARIANCES = 200
_MOST_NEWTON_STEPS = 30


@dataclass(frozen=True)
class Preference:
    rarity: Numbers
    wording_weights: Numbers
    measure_weights: Numbers
    offset_weight: float
    # Taken off, so that learnt scores mix with those of new imports until these are learnt too.
    mean: float

    def corrections(self, features: Features) -> Numbers:
        corrections: Numbers = (
            _tf_idf(features.wording, self.rarity) @ self.wording_weights
            + features.measures @ self.measure_weights
            + features.log_odds * self.offset_weight
        )
        return corrections - self.mean


def learn(features: Features, kept: NDArray[np.bool_]) -> Preference:
    holders = np.bincount(features.wording.indices, minlength=features.wording.shape[1])
    rarity = 1 + np.log((1 + len(kept)) / (1 + holders))
    wording = _tf_idf(features.wording, rarity)
    measures = features.measures - features.measures.mean(axis=0)
    offset = features.log_odds - features.log_odds.mean()
    # With decisions of one kind only, an intercept would explain them all and leave nothing learnt.
    has_both = bool(kept.any() and not kept.all())
    fixed = _OFFSET_VARIANCE * np.outer(offset, offset) + _INTERCEPT_VARIANCE * has_both
    similarities = np.stack([(wording @ wording.T).toarray(), measures @ measures.T])

    variances = _likely_variances(similarities, fixed, offset, kept)
    duals, _ = _solve(np.tensordot(variances, similarities, 1) + fixed, offset, kept)
    measure_weights = variances[1] * (measures.T @ duals)
    offset_weight = _OFFSET_VARIANCE * float(offset @ duals)
    mean = np.mean(features.measures @ measure_weights + features.log_odds * offset_weight)
    wording_weights = variances[0] * (wording.T @ duals)
    return Preference(rarity, wording_weights, measure_weights, offset_weight, float(mean))


def _tf_idf(wording: csr_array, rarity: Numbers) -> csr_array:
    values = rarity[wording.indices]
    lengths = np.sqrt(np.add.reduceat(values**2, wording.indptr[:-1]))
    values /= np.repeat(lengths, np.diff(wording.indptr))
    return csr_array((values, wording.indices, wording.indptr), wording.shape)


def _likely_variances(
    similarities: Numbers, fixed: Numbers, offset: Numbers, kept: NDArray[np.bool_]
) -> Numbers:
    some = slice(None, None, 1 + len(kept) // _MOST_TO_WEIGH_VARIANCES)
    choices = np.array(list(itertools.product(_WORDING_VARIANCES, _MEASURE_VARIANCES)))
    kernels = np.tensordot(choices, similarities[:, some, some], 1) + fixed[some, some]
    evidence = np.array([_solve(kernel, offset[some], kept[some])[1] for kernel in kernels])
    likely: Numbers = np.exp(np.average(np.log(choices), 0, np.exp(evidence - evidence.max())))
    return likely


def _solve(kernel: Numbers, offset: Numbers, kept: NDArray[np.bool_]) -> tuple[Numbers, float]:
    """The dual weights by Newton's method, and Laplace's estimate of the log evidence."""

    def log_posterior(duals: Numbers) -> float:
        learnt = kernel @ duals
        margins = np.where(kept, 1, -1) * (offset + learnt)
        return float(-np.logaddexp(0, -margins).sum() - duals @ learnt / 2)

    duals: Numbers = np.zeros(len(kept))
    for _ in range(_MOST_NEWTON_STEPS):
        learnt = kernel @ duals
        chances = (1 + np.tanh((offset + learnt) / 2)) / 2
        curvature = chances * (1 - chances)
        system = np.eye(len(kept)) + curvature[:, None] * kernel
        step = np.linalg.solve(system, curvature * learnt + kept - chances) - duals
        before = log_posterior(duals)
        while log_posterior(duals + step) < before - 1e-9:  # A full step can overshoot.
            step /= 2
        duals = duals + step
        if log_posterior(duals) - before < 1e-3:
            break
    return duals, log_posterior(duals) - float(np.linalg.slogdet(system)[1]) / 2
