"""The inbox page: folding, filters, an order that holds still, samples and screening."""

from playwright.sync_api import expect

from curator.triage.inbox import mark
from tests.support.curating import inbox, load, talk

ASKED, ANSWER = "How do I reset the password on my controller?", "Hold the button on the back."
ODD = ":red[$4] ![](http://example.com/x) $5"


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()


def select(page, key):
    page.locator(f".st-key-row-{key} label").first.click()


def test_a_group_is_opened_out_or_decided_together_and_the_page_holds(workspace, ada, app, page):
    copies = [talk(ASKED, ANSWER, id=f"copy {n}", feedback="down") for n in range(4)]
    ids = load(
        workspace,
        *copies,
        talk("Oslo?", "Yes", id="oslo", feedback="up"),
        talk("Rome?", "No", id="rome"),
    )
    first, second, *_ = ids.values()
    page.goto(app.url)
    openings = page.locator(".row b")
    expect(openings).to_have_text([ASKED, "Oslo?", "Rome?"])

    page.get_by_text("3 similar").click()
    expect(openings).to_have_text([ASKED] * 4 + ["Oslo?", "Rome?"])
    select(page, second)
    page.get_by_role("button", name="Keep 1 selected").click()
    page.get_by_text("2 similar").click()
    expect(openings).to_have_text([ASKED, "Oslo?", "Rome?"])

    load(workspace, talk("Rome?", "No", id="rome", feedback="down"))
    select(page, first)
    expect(page.get_by_role("button", name="Forget 1 selected")).to_be_visible()
    page.get_by_role("button", name="Skip 3 selected").click()
    expect(page.locator(".share-kept")).to_have_text("Kept 1 of 2 decided (50%)")
    expect(openings).to_have_text(["Oslo?", "Rome?"])
    assert [entry.id for entry in inbox(workspace, state="kept")] == [second]
    page.get_by_role("button", name="Update the order").click()
    expect(openings).to_have_text(["Rome?", "Oslo?"])

    page.get_by_text("Find unhelpful replies with a model").click()
    expect(page.get_by_text("Set ANTHROPIC_API_KEY, and restart the app.")).to_be_visible()


def test_filters_and_samples_follow_to_the_desk_and_a_model_reads_on_request(
    model, workspace, ada, app, page
):
    dated = {"created_at": "2026-11-02T09:14:00Z", "metadata": {"plan": ODD}, "escalated": True}
    odd = [talk(f"Odd {n}", "A", id=f"odd {n}", **dated) for n in range(3)]
    ids = load(workspace, *odd, *(talk(f"Plain {n}", "See the site.") for n in range(60)))
    page.goto(app.url)
    page.get_by_text("Signals over time").click()
    expect(page.locator(".st-key-chart")).to_contain_text("2026-11-02")

    page.get_by_text("More filters").click()
    choose(page, "Metadata field", "plan (3)")
    expect(page.get_by_role("combobox", name="Metadata field")).to_have_value("plan (3)")
    choose(page, "Metadata value", f"{ODD} (3)")
    expect(page.locator(".row b")).to_have_count(3)
    select(page, ids["odd 0"])
    page.get_by_role("button", name="Skip 1 selected").click()
    expect(page.locator(".row b")).to_have_count(2)
    select(page, ids["odd 1"])
    expect(page.get_by_role("button", name="Skip 1 selected")).to_be_visible()
    page.get_by_role("button", name="Start reviewing").click()
    expect(page.locator(".desk .status")).to_contain_text("2 to review")

    page.get_by_role("link", name="Inbox").first.click()
    choose(page, "Order", "Random sample")
    expect(page.get_by_role("button", name="Draw another sample")).to_be_visible()
    page.get_by_role("button", name="Start reviewing").click()
    expect(page.locator(".desk .status")).to_contain_text("50 to review")

    mark(workspace, ada, [ids["odd 1"], ids["odd 2"]], "skipped")
    unhelpful = {"verdict": "unhelpful", "message": 1, "quote": "the site", "reason": ODD}
    model.script = lambda call: unhelpful if "Plain 7<" in call.text else None
    page.get_by_role("link", name="Inbox").first.click()
    page.get_by_text("Find unhelpful replies with a model").click()
    expect(page.locator(".estimate")).to_contain_text("Conversations to read: 60")
    assert [call for call in model.calls if "haiku" in call.body["model"]] == []
    page.get_by_role("button", name="Read them").click()
    expect(page.get_by_text("Read: 60. Found unhelpful: 1.")).to_be_visible()
    expect(page.locator(".row").first).to_contain_text(f"A model: unhelpful the site {ODD}")
    page.get_by_role("button", name="Review", exact=True).first.click()
    expect(page.get_by_role("log", name="Transcript")).to_contain_text(f"A model: unhelpful {ODD}")
