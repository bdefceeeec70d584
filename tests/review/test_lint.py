import pytest

from curator.review.cases import add_case
from curator.review.desk import Draft, inspect_draft
from curator.review.forms import CaseForm
from curator.review.lint import lint
from evaluator.dataset import Case
from tests.support.curating import load, talk

NUMERIC = {"traits": ["numeric_grounding"]}


def rules(assertions, **fields):
    case = Case.model_validate(
        {"id": "c", "input": "Q", "goal": "G", "assertions": assertions} | fields
    )
    return [(remark.rule, remark.assertion) for remark in lint(case)]


@pytest.mark.parametrize(
    ("assertions", "fields", "expected"),
    [
        (["Is helpful"], {}, ("vague", 0)),
        (["The agent answers the question correctly"], {}, ("vague", 0)),
        (["回答要准确"], {}, ("vague", 0)),
        (["Recommends the LX-320 and mentions the heat sink"], {}, ("two_claims", 0)),
        (["推荐 LX-320，并提醒加散热片"], {}, ("two_claims", 0)),
        (["Recommends the LX-320", "Bonus: recommends LX-320"], {}, ("near_copy", 1)),
        (["说明退款需要三个工作日", "说明退款要三个工作日"], {}, ("near_copy", 1)),
        (["Bonus: names the part", "bonus：提到散热片"], {}, ("only_bonuses", None)),
        (["Must not name the LX-310", "Bonus: apologises"], {}, ("only_prohibitions", None)),
        (["不得推荐 LX-310"], {}, ("only_prohibitions", None)),
        ([], {"checks": [{"type": "tool_not_called", "name": "x"}]}, ("only_prohibitions", None)),
        (["Gives the LX-320's limit"], NUMERIC, ("no_number", None)),
        (["给出 LX-320 的电压"], NUMERIC, ("no_number", None)),
        (["Names the part"], {"goal": ""}, ("no_goal", None)),
    ],
)
def test_a_weakness_draws_its_remark(assertions, fields, expected):
    assert rules(assertions, **fields) == [expected]


@pytest.mark.parametrize(
    ("assertions", "fields"),
    [
        (["Gives the correct voltage of 36 V"], NUMERIC),
        (["说明需要三天"], NUMERIC),
        (["Gives the limit"], NUMERIC | {"checks": [{"type": "number", "value": 36}]}),
        (["Says that the black and white models differ"], {}),
        (["说明两个电阻并联"], {}),
        (["Recommends the LX-320", "Recommends the LX-325"], {}),
        (
            ["Recommends buying the spare fuse kit", "Never recommends buying the spare fuse kit"],
            {},
        ),
        (["Must not name the LX-310"], {"checks": [{"type": "tool_called", "name": "search"}]}),
    ],
)
def test_a_sound_case_draws_none(assertions, fields):
    assert rules(assertions, **fields) == []


def test_a_near_identical_case_is_pointed_out_but_not_one_about_another_part(workspace, ada):
    ids = load(
        workspace,
        talk("Is the LX-310 in stock today?", "Yes", id="first"),
        talk("is the LX-310 in stock today", "No", id="same"),
        talk("Is the LX-320 in stock today?", "No", id="other"),
    )
    form = CaseForm(assertions=["Says how many"], goal="G")
    first = add_case(workspace, ada, ids["first"], "main", form)

    def remarks(**subject):
        return inspect_draft(workspace, ada, Draft(dataset="main", form=form, **subject)).remarks

    assert [first in remark.text for remark in remarks(conversation=ids["same"])] == [True]
    assert remarks(conversation=ids["other"]) == remarks(case=first) == []
