"""The page, in a real browser."""

import pytest

from tests.driving import audit, rule
from tests.reports.story import NASTY, tell

ROWS = "#fields tbody tr:visible"


@pytest.fixture
def path(here):
    tell("en")
    return here / "out/intake_report.html"


def names(page):
    return page.locator(f"{ROWS} .name").all_text_contents()


def test_it_loads_nothing_and_text_stays_text(open_page, path):
    page = open_page(path)
    assert (page.requests_made, page.errors, page.locator("blink").count()) == ([path.as_uri()], [], 0)
    assert NASTY in page.locator("h3").all_text_contents()


def test_filter_search_and_link(open_page, path):
    page = open_page(path)
    page.get_by_role("button", name="Within range").click()
    assert names(page) == ["daily_orders_max", "log_days"]
    page.get_by_role("searchbox").fill("BUSIEST day")
    assert (names(page), page.get_by_role("status").text_content()) == (["daily_orders_max"], "1 of 12 shown")
    page.locator("#changes a", has_text="retention_days").click()
    assert (len(names(page)), page.locator("tr:target .name").text_content()) == (12, "retention_days")
    page.locator("#changes a", has_text="<b> & 1").click()
    assert page.locator("tr:target .name").text_content() == "<b> & 1"


def test_the_email_leaves_out_what_the_engineer_must_look_at_first(open_page, path):
    page = open_page(path, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy all as email").click()
    page.get_by_role("button", name="Copied").wait_for()
    email = page.evaluate("navigator.clipboard.readText()")
    assert all(text in email for text in ("Hello,", "Operations\n", "90 days", "“4 or 8”", "7. "))
    assert ("relay" in email, "relay" in page.locator("#faults").text_content()) == (False, True)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_reads_on_a_phone_without_javascript(open_page, path, scheme):
    page = open_page(path, java_script_enabled=False, viewport={"width": 360, "height": 740}, color_scheme=scheme)
    assert (len(names(page)), page.locator("button:visible").count()) == (12, 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#changes h2").bounding_box()["y"] < 740


def test_a_long_page_filters_and_prints_whole(open_page, tmp_path):
    fields = [f"f{n}" for n in range(300)]
    audit(tmp_path, list(map(rule, fields)), dict.fromkeys(fields, 1), facts=dict.fromkeys(fields, 2))
    page = open_page(tmp_path / "out/intake_report.html")
    page.get_by_role("searchbox").fill("f299")
    assert (names(page), page.locator(".ask:visible").count()) == (["f299"], 15)
    page.emulate_media(media="print")
    assert (page.locator(".ask:visible").count(), page.locator("button:visible").count()) == (300, 0)
