"""Intervals and tests. The unit is the cluster: one group's cases, with trials averaged."""

import math
from collections.abc import Sequence
from fractions import Fraction
from statistics import NormalDist

ALPHA = 0.05
Interval = tuple[float, float]

_Z = NormalDist().inv_cdf(1 - ALPHA / 2)
_POWER = 0.8
_LEAST_NOISE = 0.01
_MOST_EXACT_STEPS = 50_000_000


def wilson(rate: float, clusters: int) -> Interval:
    spread = _Z**2 / clusters
    centre = (rate + spread / 2) / (1 + spread)
    margin = math.sqrt(spread * (rate * (1 - rate) + spread / 4)) / (1 + spread)
    return (0.0 if rate == 0 else centre - margin, 1.0 if rate == 1 else centre + margin)


def pass_hat_k(passes: int, trials: int, k: int) -> float:
    """The chance that k of the trials, drawn without replacement, all pass."""
    return math.comb(passes, k) / math.comb(trials, k)


def percentile(ordered: Sequence[float], share: float) -> float:
    return ordered[max(0, math.ceil(share * len(ordered)) - 1)]


def sign_flip_p_value(changes: Sequence[float]) -> float:
    """How often flipping each cluster's change at random gives a total this far from zero."""
    import numpy as np

    fractions = [Fraction(change).limit_denominator(1000) for change in changes if change]
    scale = min(math.lcm(*(fraction.denominator for fraction in fractions)), 10_000)
    steps = [step for fraction in fractions if (step := round(fraction * scale))]
    observed, reach = abs(sum(steps)), sum(map(abs, steps))
    if not observed:
        return 1.0
    if reach * len(steps) > _MOST_EXACT_STEPS:
        return 2 * NormalDist(0, math.hypot(*steps)).cdf(-observed)
    # chances[n] is the chance that the steps which come out positive add up to n.
    chances = np.zeros(reach + 1)
    chances[0] = 1
    for step in map(abs, steps):
        chances[step:] += chances[:-step].copy()
        chances /= 2
    return min(1.0, 2 * float(chances[(reach + observed) // 2 :].sum()))


def paired_interval(clusters: Sequence[Sequence[float]], *, significant: bool) -> Interval:
    """An interval for the mean of the cases' changes, which are given by cluster.

    It is Bonett and Price's, taken over clusters: one imagined gain and one imagined loss keep it
    honest when few cases changed. Whether it holds zero is left to the exact test, so that the
    interval and the verdict always agree.
    """
    cases = sum(map(len, clusters))
    typical = cases / len(clusters)
    totals = [(sum(c), len(c)) for c in clusters] + [(typical, typical), (-typical, typical)]
    weight = cases + 2 * typical
    centre = sum(total for total, _ in totals) / weight
    margin = _Z * math.hypot(*(total - centre * size for total, size in totals)) / weight
    low, high = max(-1.0, centre - margin), min(1.0, centre + margin)
    if not significant:
        return min(low, 0.0), max(high, 0.0)
    return (max(low, 0.0), high) if centre > 0 else (low, min(high, 0.0))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, adjusted for being tested together."""
    adjusted, floor = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = min(1.0, max(floor, p_values[index] * (len(p_values) - rank)))
    return adjusted


def detectable_change(clusters: int, noise: float = 0, alpha: float = ALPHA) -> float | None:
    """The smallest drop in pass rate that the test finds four times in five, if any is enough.

    `noise` is the share of clusters that flip each way by chance.
    """
    import numpy as np
    from scipy.special import bdtr, bdtrc, bdtrik

    noise = max(noise, _LEAST_NOISE)
    flips = np.arange(1, clusters + 1)
    most_gains = np.floor(bdtrik(alpha / 2, flips, 0.5) + 1e-9).clip(0)
    can_tell = bdtr(most_gains, flips, 0.5) <= alpha / 2 + 1e-12

    def power(drop: float) -> float:
        flipping = min(1.0, drop + 2 * noise)
        chance_of_flips = bdtrc(flips - 1, clusters, flipping) - bdtrc(flips, clusters, flipping)
        return float((chance_of_flips * can_tell * bdtr(most_gains, flips, noise / flipping)).sum())

    low, high = 0.0, 1 - 2 * noise
    if power(high) < _POWER:
        return None
    while high - low > 0.0005:
        middle = (low + high) / 2
        low, high = (middle, high) if power(middle) < _POWER else (low, middle)
    return high
