import pytest

from tests.support.agent_server import DRIP, Raw
from tests.support.evaluations import (
    GOOD,
    SPEC,
    case,
    cases,
    faults_of,
    only_trial,
    outcomes,
    run_eval,
)

PLAIN = {"content-type": "text/plain"}


def http(service, **settings):
    return {"type": "http", "url": f"{service.url}/chat", "spec": SPEC, **settings}


def test_the_request_is_posted_with_headers_from_the_environment(service, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "abc123")
    target = http(service, headers={"Authorization": "Bearer ${SHOP_TOKEN}"})

    run = run_eval([case(input="Hi", assertions=["secret"])], target=target)

    [call] = service.calls
    assert (call.path, call.headers["Authorization"]) == ("/chat", "Bearer abc123")
    assert call.body == {
        "case": "c1",
        "trial": 1,
        "messages": [{"role": "user", "content": "Hi"}],
        "context": {},
        "params": {},
    }
    assert only_trial(run).reply.text == GOOD


def test_an_existing_endpoints_request_and_reply_can_be_mapped(service):
    service.script = lambda call: {"choices": [{"say": GOOD}], "meta": {"intent": "pick"}}
    target = http(
        service,
        request={
            "q": "{{question}}",
            "past": "{{ history }}",
            "session": "{{case}}-{{trial}}",
            "user": {"tier": "{{context.tier}}"},
        },
        reply={"text": "choices[0].say", "fields": "meta"},
    )
    history = [{"role": "assistant", "content": "Hello"}]
    asked = [*history, {"role": "user", "content": "{{context}} ${HOME}"}]

    reply = only_trial(run_eval([case(input=asked, context={"tier": 2})], target=target)).reply

    assert service.calls[0].body == {
        "q": "{{context}} ${HOME}",
        "past": history,
        "session": "c1-1",
        "user": {"tier": 2},
    }
    assert (reply.text, reply.fields) == (GOOD, {"intent": "pick"})


def test_an_unset_variable_and_an_unknown_placeholder_are_refused_together(service):
    target = http(service, headers={"X-Key": "${NOT_SET_ANYWHERE}"}, request={"q": "{{qestion}}"})

    unset, unknown = faults_of([case()], target=target)

    assert "NOT_SET_ANYWHERE is not set" in unset
    assert "Did you mean 'question'?" in unknown
    assert service.calls == []


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        ({"text": GOOD}, GOOD),
        (Raw(200, GOOD, PLAIN), GOOD),
        (Raw(200, "42", PLAIN), "42"),
        (Raw(200, '{"part": "LX-320"}', PLAIN), '{"part": "LX-320"}'),
        (Raw(200, "稳压器", {"content-type": "text/plain; charset=nonsense"}), "稳压器"),
    ],
)
def test_a_reply_may_be_json_or_plain_text(service, answer, text):
    service.script = lambda call: answer

    assert only_trial(run_eval([case()], target=http(service))).reply.text == text


@pytest.mark.parametrize(
    ("answer", "settings", "said"),
    [
        (Raw(503, "busy"), {}, "HTTP 503: busy"),
        (Raw(307, "", {"location": "/elsewhere"}), {}, "HTTP 307"),
        (Raw(200, "<html>Sign in</html>"), {}, "not JSON"),
        ({"error": "no"}, {}, "only the keys error"),
        ({"error": "no"}, {"reply": {"text": "answer"}}, "No path in target.reply"),
        ("x" * 11 * 2**20, {}, "over the limit of 10 MB"),
    ],
    ids=["error", "redirect", "page", "keys", "paths", "huge"],
)
def test_a_bad_answer_is_an_agent_error_and_is_not_retried(service, answer, settings, said):
    service.script = lambda call: answer

    result = only_trial(run_eval([case()], target=http(service, **settings)))

    assert (result.outcome, len(service.calls)) == ("agent_error", 1)
    assert said in result.error


def test_a_server_that_drips_for_ever_costs_that_case_alone(service):
    service.script = lambda call: DRIP if call.body["case"] == "c1" else GOOD

    run = run_eval(cases(3), target=http(service, timeout_s=1), concurrency=1)

    assert outcomes(run) == {"c1": "agent_error", "c2": "pass", "c3": "pass"}


def test_a_cookie_from_one_case_is_not_sent_with_the_next(service):
    service.script = lambda call: Raw(200, '"Hi"', {"set-cookie": "session=1"})
    target = http(service, url=service.url.replace("127.0.0.1", "localhost"))

    run_eval(cases(2), target=target, concurrency=1)

    assert [call.headers.get("Cookie") for call in service.calls] == [None, None]
