import copy
import html
import json
import re
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from hypothesis import example, given, settings
from hypothesis import strategies as st

from evaluator import Case, InputError, Reply
from evaluator.config import JudgeSettings
from evaluator.dataset import Evaluator, parse_dataset
from evaluator.plan import load_plan
from evaluator.readiness import check_ready
from evaluator.run_folder import Selection
from evaluator.scorers.correctness import CorrectnessAnswer, CorrectnessJudge
from evaluator.scorers.judge import Panel
from tests.support.evaluations import CLAUDE, PYTHON, SPEC, case, write_eval

AWKWARD = ["", " ", "\ud83d", "\x00", "type", "role", "name", "text", "{}", "[1", "~x", "a.py:f"]
texts = st.text(max_size=12) | st.sampled_from(AWKWARD)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)

CALL = {"id": "t1", "name": "search", "arguments": {"q": 1}}
FULL_DATASET = {
    "name": "support",
    "evaluators": ["correctness", {"name": "tone", "rubric": "Kind", "threshold": 0.5}],
    "cases": [
        case(
            group="g",
            input=[
                {"role": "user", "content": [{"type": "text", "text": "Hi"}], "extra": 1},
                {"role": "assistant", "content": "", "tool_calls": [CALL], "sources": [{"id": 1}]},
                {"role": "tool", "tool_call_id": "t1", "content": "found", "metadata": {"a": 1}},
            ],
            tools=[{"name": "search", "description": "Finds", "parameters": {"type": "object"}}],
            context={"now": "noon"},
            assertions=["Says so"],
            checks=[
                {"type": "exact_match", "field": "intent", "value": "a"},
                {"type": "number", "value": 1, "tolerance": 0.5},
                {"type": "regex_match", "pattern": "a"},
                {"type": "json_match", "value": {"a": 1}},
                {"type": "tool_called", "name": "search", "arguments": {"q": 1}},
            ],
            observed={"text": "a", "tool_calls": [CALL | {"result": 1}], "stage_ms": {"a": 1}},
            metadata={"a": [1]},
        )
    ],
}
TARGETS = [
    PYTHON | {"python": "python3", "folder": ".", "timeout_s": 1},
    {"type": "http", "url": "http://127.0.0.1", "headers": {"a": "b"}, "request": {}, "spec": SPEC},
    CLAUDE | {"base_url": "http://127.0.0.1", "api_key_env": "KEY", "tools": ["a"]},
]
CONFIG = {
    "dataset": "dataset.json",
    "judge": {"model": "m", "extra_body": {"a": 1}},
    "matrix": {"effort": ["low"], "api_key_env": ["KEY"], "base_url": ["http://127.0.0.1"]},
    "aggregators": [{"type": "per_class", "field": "intent"}],
    "gate": {"pass_rate": 1, "floors": {"checks": 1}},
}


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def replaced(document, path, value):
    if not path:
        return value
    document = copy.copy(document)
    document[path[0]] = replaced(document[path[0]], path[1:], value)
    return document


def damaged(document):
    """The document with any one part replaced by any JSON."""
    return st.builds(replaced, st.just(document), st.sampled_from([*places(document)]), json_values)


@settings(max_examples=200)
@given(damaged(FULL_DATASET))
@example(FULL_DATASET)
@example(replaced(FULL_DATASET, ("cases", 0, "context", "now"), float("nan")))
@example(replaced(FULL_DATASET, ("cases", 0, "input", 0, "extra"), float("inf")))
@example(replaced(FULL_DATASET, ("cases", 0, "input", 1, "tool_calls", 0, "arguments"), 1e999))
@example(replaced(FULL_DATASET, ("cases", 0, "input", 2, "tool_call_id"), None))
@example(replaced(FULL_DATASET, ("cases", 0, "observed", "tool_calls", 0, "result"), 1e999))
def test_any_json_is_refused_or_is_a_dataset_that_round_trips_with_its_digest(document):
    try:
        dataset = parse_dataset(json.dumps(document), "written")
    except InputError:
        assert document != FULL_DATASET
        return

    again = parse_dataset(dataset.to_bytes().decode(), "exported")

    assert (again.digest, again.to_bytes()) == (dataset.digest, dataset.to_bytes())


def test_no_json_in_a_config_gives_a_traceback():
    write_eval(FULL_DATASET["cases"], script={})

    @settings(max_examples=250)
    @given(st.one_of([damaged(CONFIG | {"target": target}) for target in TARGETS]))
    @example(CONFIG | {"target": PYTHON | {"python": "~nobody-at-all/python"}})
    @example(CONFIG | {"target": PYTHON, "matrix": {"api_key_env": [["a"]]}})
    def load(document):
        Path("eval.yaml").write_text(json.dumps(document))
        with suppress(InputError):
            plan = load_plan(Path("eval.yaml"), Selection())
            plan.manifest("id")
            check_ready(plan)

    load()


JUDGE = CorrectnessJudge(Evaluator(name="correctness"), Panel(JudgeSettings()))
markup = st.lists(st.sampled_from([*"<>&\"'/x", "</text>", "<reply>", "&lt;"]), min_size=1).map(
    "".join
)


def shown_to_the_judge(text):
    call = {"name": text, "arguments": {text: text}, "result": text}
    reply = Reply(text=text, fields={text: text}, tool_calls=[call], sources=[text])
    fields = dict.fromkeys(["input", "system", "goal"], text) | {"context": {text: text}}
    asked = Case.model_validate(case(assertions=[text], tools=[text], **fields))
    return JUDGE.material(asked, reply)


@given(markup)
def test_no_text_can_open_or_close_a_tag_and_all_of_it_reaches_the_judge(text):
    def tags(material):
        return re.findall(r"<(/?\w*)|(>)", material)

    material = shown_to_the_judge(text)

    assert tags(material) == tags(shown_to_the_judge("plain"))
    assert html.unescape(re.search("<text>(.*)</text>", material)[1]) == text


WORTH = {"met": 1, "mostly_met": 0.7, "partly_met": 0.5, "alternative": 0.3, "missing": 0}


def tallied(required, bonuses):
    texts = ["Required"] * len(required) + ["Bonus: extra"] * len(bonuses)
    said = {"quote": "", "explanation": ""}
    answer = CorrectnessAnswer(
        assertions=[said | {"id": n, "verdict": v} for n, v in enumerate(required + bonuses, 1)],
        grounding=said | {"verdict": "supported"},
        refusal=said | {"verdict": "none"},
    )
    score = JUDGE.tally(answer, Case.model_validate(case(assertions=texts)), Reply(text="Hi"))
    return score.value, score.passed


harmless = st.lists(st.sampled_from([*WORTH, "unclear"]), max_size=4)


@given(st.lists(st.sampled_from([*WORTH]), min_size=1, max_size=8), harmless)
def test_the_score_is_the_mean_of_the_required_assertions_whatever_the_bonuses(required, bonuses):
    worth = [WORTH[verdict] for verdict in required]

    assert tallied(required, bonuses) == (round(fmean(worth), 12), min(worth) >= 0.7)


@given(harmless, harmless)
def test_a_contradiction_anywhere_makes_the_score_zero(required, bonuses):
    assert tallied([*required, "contradicted"], bonuses) == (0, False)
    assert tallied(required, [*bonuses, "contradicted"]) == (0, False)
