"""report.html, opened from the disk with no network."""

import pytest
from playwright.sync_api import expect

from tests.support.evaluations import BAD, case, cases, run_eval

HOSTILE = (
    '</script></noscript><img src="http://example.com/a.png" onerror="throw 1"> '
    '&amp; {{ 7 * 7 }} "x"'
)


def open_report(new_page, run):
    page = new_page(offline=True)
    page.goto((run.folder / "report.html").absolute().as_uri())
    return page


def test_it_filters_by_outcome_and_tag_and_shows_more_on_request(new_page):
    failing = [case("trait", observed=BAD, traits=["spec_lookup"]), case("plain", observed=BAD)]
    page = open_report(new_page, run_eval([*cases(250), *failing]))
    shown = page.locator(".case:visible")
    expect(shown).to_have_count(200)
    page.get_by_role("button", name="Show more").click()
    expect(shown).to_have_count(252)
    shown.last.locator("> summary").click()
    expect(shown.last.locator(".text")).to_have_text(["Which regulator for c250?", "The LX-320."])
    page.get_by_label("Outcome").select_option("fail")
    expect(shown).to_contain_text(["trait", "plain"])
    expect(shown).to_have_count(2)
    page.get_by_label("Tag").select_option("spec_lookup")
    expect(shown).to_have_count(1)
    expect(page.locator("output")).to_have_text("1 of 252 cases")


@pytest.mark.parametrize("earlier_rows", [0, 200])
def test_hostile_text_is_shown_as_text(new_page, earlier_rows):
    hostile = case(HOSTILE, input=HOSTILE, observed=HOSTILE, goal=HOSTILE, traits=[HOSTILE])
    page = open_report(new_page, run_eval([*cases(earlier_rows, observed=BAD), hostile]))
    page.get_by_label("Tag").select_option(HOSTILE)
    page.locator(".case:visible > summary").click()
    expect(page.locator(".text:visible")).to_have_text([HOSTILE, HOSTILE])
    expect(page.locator("img")).to_have_count(0)
