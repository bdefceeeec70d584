import json
import random

import pytest

from benchmarks import ranking as benchmark
from tests.support.curating import inbox, load, talk


def test_explicit_signals_rank_above_anything_in_the_text(workspace):
    angry = ["Where is my order?", "I can't help.", *["Useless. Where is my order?", "Sorry."] * 99]
    ids = load(
        workspace,
        talk("Q", "A", id="plain"),
        talk(*map(str, range(16)), id="long"),
        talk(*angry, id="angry"),
        talk("Q", "A", "Perfect, thanks", "B", id="up", feedback="up"),
        talk("Q", "A", id="escalated", escalated=True),
        talk("Q", "A", id="down", feedback="down"),
    )
    assert list(ids) == ["down", "escalated", "up", "angry", "long", "plain"]


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        (["Q", "A", "R", "B"], ["Q", "A", "Thanks", "B"]),
        (["问", "答", "再问", "再答"], ["问", "答", "谢谢", "再答"]),
        (["Q", "A", "No, on Monday", "B"], ["Q", "A", "On Monday", "B"]),
        (["Q", "A", "No, on Monday", "B"], ["Q", "A", "No, thanks", "B"]),
        (["问", "答", "怎么还没到", "再答"], ["问", "答", "明天到吗", "再答"]),
        (["Q", "Could you rephrase?"], ["Q", "It ships today."]),
        (["问", "抱歉，查不到。"], ["问", "今天发货。"]),
        (
            ["Q", "See the manual.", "R", "See the manual."],
            ["Q", "See the manual.", "R", "Use 5 V."],
        ),
        (
            ["Cost of a cable", "A", "Cost of the cable you sell", "B"],
            ["Cost of a cable", "A", "Ship by air", "B"],
        ),
        (["Q", "A", "R"], ["Q", "A", "R", "B"]),
    ],
)
def test_cues_that_are_no_signal_still_order_conversations(workspace, worse, better):
    load(workspace, talk(*worse, id="worse"), talk(*better, id="better"))
    first, second = inbox(workspace)
    assert (first.source_id, first.signals) == ("worse", [])
    assert first.score > second.score


def test_auroc_is_the_share_of_pairs_in_the_right_order_with_ties_as_half():
    assert benchmark.auroc([3, 2, 2, 1], [True, True, False, False]) == 3.5 / 4


def test_the_benchmark_measures_each_ranker_on_a_labelled_set(workspace, tmp_path):
    labels = {str(number): number % 2 for number in range(40)}
    talks = [
        talk(f"About {'billing' if bad else 'parcels'}", "A", id=key) for key, bad in labels.items()
    ]
    random.Random(0).shuffle(talks)
    (tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, talks)))
    (tmp_path / "set.labels.json").write_text(json.dumps(labels))
    labelled = benchmark.load(tmp_path / "set.jsonl", workspace)
    assert benchmark.measure(labelled, [], decisions=10, draws=2, seed=0) == {
        "Longest first": 0.5,
        "Keyword list": 0.5,
        "No labels": 0.5,
        "After 10 decisions": 1.0,
    }
