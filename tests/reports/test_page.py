"""The page, in a real browser."""

import pytest

from tests.driving import audit, cli, rule, write
from tests.ledger.making import ledger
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
    assert NASTY in page.locator(".owner").all_text_contents()


def test_filter_search_and_link(open_page, path):
    page = open_page(path)
    page.get_by_role("button", name="Within range").click()
    assert names(page) == ["daily_orders_max", "log_days"]
    page.get_by_role("searchbox").fill("BUSIEST day")
    assert (names(page), page.get_by_role("status").text_content()) == (["daily_orders_max"], "1 of 12 shown")
    page.locator("#changes a", has_text="How long is data kept?").click()
    assert (len(names(page)), page.locator("tr:target .name").text_content()) == (12, "retention_days")
    page.locator("#changes a", has_text="<blink").click()
    assert page.locator("tr:target .name").text_content() == "<b> & 1"


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_button_copies_the_letter(open_page, here, lang):
    tell(lang)
    page = open_page(here / "out/intake_report.html", permissions=["clipboard-read", "clipboard-write"])

    def copied(button):
        button.click()
        page.wait_for_function("button => button.textContent == questions.dataset.copied", arg=button.element_handle())
        return page.evaluate("navigator.clipboard.readText()")

    letter = (here / "out/questions.txt").read_text(encoding="utf-8")
    assert copied(page.locator(".copy").last) == letter
    assert ("relay" in letter, "app/app.ini" in page.locator("#faults").text_content()) == (False, True)
    part = copied(page.locator(".copy[value=Development]"))
    assert ("integrations" in part, "backup" in part) == (True, False)


@pytest.mark.parametrize("width", [740, 800, 900])
def test_no_verdict_is_drawn_over_the_answer(open_page, path, width):
    page = open_page(path, viewport={"width": width, "height": 800})
    overflows = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth).length"
    assert page.locator("#fields td").evaluate_all(overflows) == 0


IS_UNCOVERED = """() => {
    const box = document.activeElement.getClientRects()[0];
    return document.activeElement.contains(document.elementFromPoint(box.left + 2, box.top + 2));
}"""


@pytest.fixture
def long_page(open_page, tmp_path):
    fields = [f"f{n}" for n in range(40)]
    audit(tmp_path, list(map(rule, fields)), dict.fromkeys(fields, 1), facts=dict.fromkeys(fields, 2) | {"f0": 1})
    return open_page(tmp_path / "out/intake_report.html", viewport={"width": 760, "height": 500})


def test_the_focus_never_hides_under_the_bar(long_page):
    long_page.locator("#field-f39 a").focus()
    for _ in range(30):
        long_page.keyboard.press("Shift+Tab")
        assert long_page.evaluate(IS_UNCOVERED)


def test_a_filter_pressed_far_down_shows_its_first_results(long_page):
    long_page.locator("#field-f39").scroll_into_view_if_needed()
    long_page.get_by_role("button", name="Differs").click()
    assert 0 < long_page.locator("#field-f1").bounding_box()["y"] < 400


def test_back_and_the_same_link_twice(long_page):
    link, search = f"{long_page.url}#field-f7", long_page.get_by_role("searchbox")
    for _ in range(2):
        search.fill("f30")
        long_page.goto(link)
        long_page.locator("#field-f7").wait_for(state="visible")
    search.fill("f30")
    long_page.goto("about:blank")
    long_page.go_back()
    assert len(names(long_page)) == (1 if search.input_value() else 40)


def test_the_fleet_page(open_page, tmp_path):
    fields = [f"a_long_name_{n}" for n in range(30)]
    sites = [{"name": name, "site": "site", "answers": f"{name}.json"} for name in ("seoul", "lost")]
    rules = {"fields": [rule(name, probe={"file": "v"}) for name in fields]}
    write(
        tmp_path,
        {"s.json": {"sites": sites}, "rules.json": rules, "seoul.json": dict.fromkeys(fields, 1), "site/v": "1"},
    )
    cli("fleet", "s.json", "-n0", "--out-dir=out", "--title=Spring move", cwd=tmp_path)
    page = open_page(tmp_path / "out/fleet.html", viewport={"width": 800, "height": 600})
    unread = page.locator("main section").first.text_content()
    assert ("lost" in unread, "sites file" in unread, "--answers" in unread) == (True, True, False)
    page.locator("td a[href*=seoul]").last.focus()
    for _ in range(30):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(IS_UNCOVERED)
    page.emulate_media(media="print")
    assert page.locator("td[data-label]").first.bounding_box()["width"] > 120
    assert page.evaluate("document.documentElement.scrollWidth") == 800
    page.emulate_media(media="screen")
    page.get_by_role("link", name="seoul").click()
    assert page.locator(".eyebrow").text_content() == "Intake check · Spring move · seoul"
    page.get_by_role("link", name="All sites").click()
    assert page.url.endswith("out/fleet.html")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_reads_on_a_phone_without_javascript(open_page, path, scheme):
    page = open_page(path, java_script_enabled=False, viewport={"width": 360, "height": 740}, color_scheme=scheme)
    assert (len(names(page)), page.locator("button:visible").count()) == (12, 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.get_by_text("This run fails.").bounding_box()["y"] < 500


def test_a_long_page_filters_and_prints_whole(open_page, tmp_path):
    fields = [f"f{n}" for n in range(300)]
    audit(tmp_path, list(map(rule, fields)), dict.fromkeys(fields, 1), facts=dict.fromkeys(fields, 2))
    page = open_page(tmp_path / "out/intake_report.html")
    page.get_by_role("searchbox").fill("f299")
    assert (names(page), page.locator(".ask:visible").count()) == (["f299"], 15)
    page.emulate_media(media="print")
    assert (page.locator(".ask:visible").count(), page.locator("button:visible").count()) == (300, 0)


@pytest.mark.parametrize("width", [360, 420, 600, 760, 1000, 1400])
def test_a_link_to_a_field_is_never_under_the_bar(long_page, width):
    long_page.set_viewport_size({"width": width, "height": 500})
    long_page.goto(f"{long_page.url}#field-f20")
    long_page.locator("#field-f20 a").evaluate("link => link.focus({preventScroll: true})")
    assert long_page.evaluate(IS_UNCOVERED)
    assert long_page.evaluate("document.documentElement.scrollWidth") == width


def test_a_ledger_that_fails_the_run_is_on_the_first_screen(open_page, tmp_path):
    tangled = write(tmp_path, {"l.json": ledger(2, [(0, 1, "match"), (0, 1, "different")])}) / "l.json"
    audit(tmp_path, [rule("a", section="Storage")], {"a": 1}, facts={"a": 1}, ledger=tangled)
    page = open_page(tmp_path / "out/intake_report.html", viewport={"width": 360, "height": 600})
    assert page.locator(".alarm a[href='#ledger']").bounding_box()["y"] < 400
    assert "Which of the decisions should stand?" in page.locator("#ledger").text_content()
    page.get_by_role("searchbox").fill("storage")
    assert names(page) == ["a"]
