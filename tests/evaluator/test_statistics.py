import itertools
import random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from evaluator import Case, CaseResult
from evaluator.comparison import Comparison, Pair
from evaluator.statistics import (
    detectable_change,
    holm,
    pass_hat_k,
    percentile,
    sign_flip_p_value,
    wilson,
)
from tests.support.evaluations import case

REPEATS = 400


def test_wilsons_interval_gives_the_worked_figures():
    assert wilson(16 / 20, 20) == pytest.approx((0.584, 0.919), abs=5e-4)
    assert wilson(1, 20) == (pytest.approx(0.839, abs=5e-4), 1)
    assert wilson(0, 20) == (0, pytest.approx(0.161, abs=5e-4))


def test_pass_hat_k_is_the_chance_that_k_trials_all_pass():
    assert [pass_hat_k(3, 4, k) for k in (1, 2, 3, 4)] == [0.75, 0.5, 0.25, 0]


def test_a_percentile_is_a_value_that_was_measured():
    assert [percentile(range(1, 21), share) for share in (0.5, 0.95, 0.99)] == [10, 19, 20]


@pytest.mark.parametrize(
    ("changes", "p_value"),
    [([1] + [0] * 19, 1), ([1] * 3, 0.25), ([-1] * 5, 0.0625), ([-1] * 6, 0.03125), ([0, 0], 1)],
)
def test_fewer_than_six_changed_cases_are_never_significant(changes, p_value):
    assert sign_flip_p_value(changes) == p_value


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=8), st.integers(1, 7))
def test_the_p_value_is_the_one_that_trying_every_flip_gives(steps, trials):
    totals = [abs(sum(flips)) for flips in itertools.product(*((s, -s) for s in steps))]

    expected = fmean(total >= abs(sum(steps)) for total in totals)

    assert sign_flip_p_value([step / trials for step in steps]) == pytest.approx(expected)


def test_with_very_many_changes_the_approximation_is_close_to_the_sign_test():
    exact = binomtest(4100, 8000).pvalue

    assert sign_flip_p_value([1] * 4100 + [-1] * 3900) == pytest.approx(exact, rel=0.05)


def test_holms_method_adjusts_by_rank_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize(("size", "roughly"), [(20, 0.4), (50, 0.2), (100, 0.1)])
def test_the_smallest_detectable_change_gives_the_worked_figures(size, roughly):
    assert detectable_change(size) == pytest.approx(roughly, rel=0.15)


def test_five_cases_can_detect_nothing():
    assert detectable_change(5) is None


def test_the_smallest_detectable_change_is_found_four_times_in_five():
    draw, noise = random.Random(1), 0.05
    drop = detectable_change(60, noise)
    weights = [drop + noise, noise, 1 - drop - 2 * noise]

    found = [
        sign_flip_p_value(draw.choices([-1, 1, 0], weights, k=60)) <= 0.05 for _ in range(1000)
    ]

    assert fmean(found) == pytest.approx(0.8, abs=0.04)


def simulated(size, trials, group_size, kept):
    """Comparisons of a noisy agent with one that passes `kept` times as often.

    The cases of a group are as hard as each other, and often pass or fail together.
    """
    draw = random.Random(f"{size} {trials} {group_size} {kept}")
    results = [
        CaseResult(Case.model_validate(case(f"c{n}", group=f"g{n // group_size}")), [])
        for n in range(size)
    ]

    def shares(chance):
        luck = [draw.random() for _ in range(trials)]
        return [
            fmean((shared if draw.random() < 0.8 else draw.random()) < chance for shared in luck)
            for _ in range(group_size)
        ]

    for _ in range(REPEATS):
        chances = [draw.betavariate(1.4, 0.6) for _ in range(size // group_size)]
        was = [share for chance in chances for share in shares(chance)]
        now = [share for chance in chances for share in shares(chance * kept)]
        comparison = Comparison(pairs=list(map(Pair, results, results, was, now)))
        comparison.p_value = sign_flip_p_value([sum(each) for each in comparison.clusters])
        yield comparison


DESIGNS = [(10, 1, 1), (20, 1, 1), (100, 1, 1), (20, 5, 1), (50, 3, 1), (60, 1, 5), (60, 3, 3)]
MEAN_CHANCE = 1.4 / (1.4 + 0.6)


@pytest.mark.parametrize(("size", "trials", "group_size"), DESIGNS)
def test_two_runs_of_one_noisy_agent_are_called_different_at_most_one_time_in_twenty(
    size, trials, group_size
):
    verdicts = [each.verdict for each in simulated(size, trials, group_size, kept=1)]

    assert fmean(verdict != "no_clear_change" for verdict in verdicts) <= 0.05


@pytest.mark.parametrize("kept", [0.9, 0.6])
@pytest.mark.parametrize(("size", "trials", "group_size"), DESIGNS)
def test_the_interval_covers_the_true_change_and_agrees_with_the_verdict(
    size, trials, group_size, kept
):
    truth, covered = MEAN_CHANCE * (kept - 1), 0
    for comparison in simulated(size, trials, group_size, kept):
        low, high = comparison.interval
        covered += low <= truth <= high
        assert low <= comparison.delta <= high
        assert {"worse": high <= 0, "better": low >= 0}.get(comparison.verdict, low <= 0 <= high)

    # A simulation cannot show 95% exactly, so this asks that it give no evidence of less.
    assert binomtest(covered, REPEATS, 0.95, alternative="less").pvalue > 0.01
