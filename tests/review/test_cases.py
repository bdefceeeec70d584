import json

import pytest

from curator.masking.rules import set_masking_rules
from curator.review.cases import add_case
from curator.review.desk import Draft, inspect_draft
from curator.review.forms import CaseForm
from evaluator.faults import InputError
from tests.support.curating import calls, draft, inbox, load, result, talk, wrong_regulator


@pytest.fixture
def cut(workspace, ada):
    def cut(conversation, **form):
        [key] = load(workspace, conversation).values()
        add_case(workspace, ada, key, "main", CaseForm(**form))
        return draft(workspace)[-1]

    return cut


def test_a_case_holds_the_history_the_prompt_the_tools_and_the_whole_reply(cut, workspace):
    case = cut(wrong_regulator(metadata={"internal": "x"}), assertions=[" Says LX-320 ", ""])
    assert case.content() == {
        "id": case.id,
        "group": case.group,
        "input": [{"role": "user", "content": "Which regulator takes 24 V in?"}],
        "system": "You advise on parts.",
        "tools": [{"name": "search"}],
        "context": {"now": "2026-11-02T09:14:00Z"},
        "assertions": ["Says LX-320"],
        "origin": "production",
        "observed": {
            "text": "The LX-310.",
            "tool_calls": [
                {
                    "name": "search",
                    "arguments": {"q": "24 V"},
                    "result": "LX-310: 4-18 V. LX-320: 4-36 V.",
                }
            ],
        },
    }
    assert inbox(workspace) == []


def test_a_later_reply_keeps_earlier_calls_and_leaves_out_notes(cut):
    conversation = wrong_regulator()
    conversation["messages"].insert(5, {"role": "note", "content": "Staff only"})
    case = cut(conversation, at=7)
    assert [m["role"] for m in case.input] == ["user", "assistant", "tool", "assistant", "user"]
    assert case.observed.text == "Sorry. Try another supplier."


@pytest.mark.parametrize(
    ("fields", "at", "reply"),
    [({}, None, "C"), ({"feedback": {"rating": "down", "message": 3}}, None, "B"), ({}, 1, "A")],
)
def test_the_reply_is_the_one_named_else_the_flagged_one_else_the_last(cut, fields, at, reply):
    assert cut(talk("1", "A", "2", "B", "3", "C", **fields), at=at).observed.text == reply


def test_reused_call_ids_get_their_own_results(cut):
    case = cut(talk("Q", calls("a"), result("first"), calls("b"), result(""), "Done"))
    assert [(call.name, call.result) for call in case.observed.tool_calls] == [
        ("a", "first"),
        ("b", ""),
    ]


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"at": 1}, "is not part of a reply to the user. Counting from 0, replies begin at: 2, 6."),
        ({"traits": ["spec_lokup"]}, "Did you mean 'spec_lookup'?"),
        ({"checks": [{"type": "contains", "value": " "}]}, "checks[0].value: is blank"),
    ],
)
def test_a_faulty_form_is_refused_and_changes_nothing(cut, workspace, form, message):
    with pytest.raises(InputError) as refused:
        cut(wrong_regulator(), **form)
    assert message in str(refused.value)
    assert (len(inbox(workspace)), draft(workspace)) == (1, [])


def customer():
    return talk(
        "I am jane@home.test, of Acme Labs", calls("find", email="jane@home.test"),
        result('{"phone": "415-555-0132"}') , "Found you, jane@home.test.",
    )  # fmt: skip


def test_one_map_of_placeholders_covers_the_whole_case_and_the_original_stays(cut, workspace):
    case = cut(
        customer(),
        assertions=["Does not write to bob@home.test", "Finds jane@home.test"],
        checks=[{"type": "tool_called", "name": "find", "arguments": {"email": "jane@home.test"}}],
        goal="Rings 415 555 0132",
    )
    written = json.dumps(case.content())
    assert "home.test" not in written
    assert "0132" not in written
    assert case.assertions == ["Does not write to user2@example.com", "Finds user1@example.com"]
    assert case.checks[0].holds(case.observed)
    assert len(inbox(workspace, state="kept", search="jane@home.test")) == 1


def test_the_reviewer_is_told_of_a_masked_argument(workspace, ada):
    [key] = load(workspace, customer()).values()
    inspection = inspect_draft(
        workspace, ada, Draft(dataset="main", conversation=key, form=CaseForm())
    )
    [told] = inspection.masked_arguments
    assert (told.tool, told.original, told.placeholder) == (
        "find",
        "jane@home.test",
        "user1@example.com",
    )


def test_a_test_accounts_value_takes_its_place_and_survives_the_next_edit(cut, workspace, ada):
    case = cut(customer(), replacements={"jane@home.test": "qa@shop.test", "Acme Labs": ""})
    assert case.input[0]["content"] == "I am qa@shop.test, of masked1"
    assert case.observed.tool_calls[0].arguments == {"email": "qa@shop.test"}
    assert "Acme" not in json.dumps(case.content())
    reopened = Draft(dataset="main", case=case.id, form=CaseForm.of(case))
    assert inspect_draft(workspace, ada, reopened).case == case


def test_the_teams_rules_apply(cut, workspace, ada):
    with pytest.raises(InputError, match="is not a regular expression"):
        set_masking_rules(workspace, ada, ["("], [])
    set_masking_rules(workspace, ada, [r"Acme \w+"], ["@home.test"])
    assert cut(customer()).input[0]["content"] == "I am jane@home.test, of masked1"


def test_editing_a_case_keeps_its_conversations_placeholders(cut, workspace, ada):
    case = cut(customer() | {"customer_name": "Sofia Marin"}, replacements={"Acme Labs": ""})
    form = CaseForm(
        assertions=["Calls Sofia on 415-555-0132"],
        replacements={"user1@example.com": "qa@shop.test", "Found you": ""},
    )
    edited = inspect_draft(workspace, ada, Draft(dataset="main", case=case.id, form=form)).case
    assert edited.assertions == ["Calls Name1 on +1-202-555-0101"]
    assert edited.input[0]["content"] == "I am qa@shop.test, of masked1"
    assert edited.observed.text == "masked2, qa@shop.test."


def test_a_pasted_lists_markers_and_a_bare_bonus_are_dropped(cut):
    pasted = ["• Bonus: polite", "2. Gives -5 V", "-5 V is named", "3.3 V is named", "Bonus:"]
    case = cut(wrong_regulator(), assertions=pasted)
    assert case.assertions == ["Bonus: polite", "Gives -5 V", "-5 V is named", "3.3 V is named"]
