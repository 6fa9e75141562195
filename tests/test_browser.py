"""The explorer and a report, in Chromium. No page may ask any other host for anything."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from .helpers import alter_manifest, digests
from .serving import serving

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
MARKUP = "<img src=x onerror=alert(1)>"

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs `chromium` on the PATH, or $CHROMIUM"),
    pytest.mark.xdist_group("achi"),
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def served(solved, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shelf")
    for variant in ("tictactoe", "achi"):
        shutil.copytree(solved(variant).path, folder / variant)
    alter_manifest(folder / "achi", rules=MARKUP)
    return folder


@pytest.fixture(scope="module")
def address(served):
    with serving("--dir", served) as explorer:
        yield explorer.address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, address):
    asked, faults = [], []
    with browser.new_context(base_url=address) as context:
        context.on("request", lambda request: asked.append(request.url))
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        yield page
    assert asked
    assert all(url.startswith((address, f"blob:{address}", "file:", "data:")) for url in asked)
    assert not faults


def settle(page, plies):
    expect(page.locator("#history li")).to_have_count(plies)
    expect(page.locator("#board")).to_have_attribute("aria-busy", "false")


def place(page, name):
    return page.locator(f'#board [data-place="{name}"]')


def test_a_game_to_its_end_with_undo_and_a_shared_address(page):
    page.goto("?dataset=tictactoe")
    for ply, cell in enumerate(("a3", "a2", "b3", "b2"), 1):
        place(page, cell).click()
        settle(page, ply)
    expect(place(page, "c3")).to_have_text("W1")
    expect(place(page, "a1")).to_have_accessible_name("a1: a loss in 2 plies")
    shared = page.url
    place(page, "c3").click()
    expect(page.locator("#headline")).to_have_text("The game is over: first wins.")
    page.get_by_role("button", name="Undo").click()
    settle(page, 4)
    page.go_back()
    settle(page, 5)
    page.goto(shared)
    expect(page.locator("#paste-board")).to_have_value("XX./OO./...")


def test_playing_against_the_table_by_keyboard_on_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 640})
    page.goto("?dataset=tictactoe")
    settle(page, 0)
    page.get_by_label("It plays").select_option("second")
    settle(page, 0)
    page.get_by_role("button", name="SQL").focus()
    for key in ("Tab", "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    settle(page, 2)
    assert "moves=b2+" in page.url
    page.keyboard.press("Backspace")
    settle(page, 0)
    assert page.url.endswith("side=1")
    while "over" not in page.locator("#headline").inner_text():
        before = page.locator("#history li").count()
        page.keyboard.press("Enter")
        expect(page.locator("#history li")).not_to_have_count(before)
        expect(page.locator("#board")).to_have_attribute("aria-busy", "false")
    assert "first wins" not in page.locator("#headline").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_pasting_a_position_and_a_move_of_two_clicks(page):
    page.goto("?dataset=achi")
    settle(page, 0)
    expect(page.locator("#rules")).to_have_text(MARKUP)
    page.locator("#paste-board").fill("XXX/XXX/...")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("is illegal in achi")
    page.locator("#paste-board").fill("XOX/O.O/XOX")
    page.keyboard.press("Enter")
    expect(page.locator("#moves-title")).to_have_text("Moves (4)")  # the pasted board has come
    place(page, "a1").click()
    expect(page.locator("#moves-title")).to_have_text("Finish the move")
    place(page, "b2").click()
    expect(page.locator("#history")).to_have_text("1.a1-b2")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_query_its_boards_and_a_refused_write(page, served):
    before = digests(served)
    page.goto("?dataset=tictactoe")
    page.get_by_role("button", name="SQL").click()
    page.get_by_label("Question").select_option("longest-wins")
    board = page.locator("#result a").first.inner_text()
    page.locator("#result a").first.click()
    expect(page.locator("#headline")).to_contain_text("a win in 5 plies")
    expect(page.locator("#paste-board")).to_have_value(board)

    page.go_back()
    page.locator("#sql").fill(f"SELECT 9007199254740993 AS \"{MARKUP}\", '{MARKUP}' AS board")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#result td")).to_have_text(["9007199254740993", MARKUP])
    expect(page.locator("#result img")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_text() == f"{MARKUP},board\n9007199254740993,{MARKUP}\n"

    page.locator("#sql").fill(f"COPY (SELECT 1) TO '{served}/tictactoe/plies.parquet'")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("never writes")
    assert digests(served) == before


def test_a_report_needs_nothing_but_itself(page, served, cli, tmp_path):
    assert cli("report", served / "achi", "--out", tmp_path / "achi.html").code == 0
    page.set_viewport_size({"width": 340, "height": 640})
    page.goto((tmp_path / "achi.html").as_uri())
    expect(page.locator("header")).to_contain_text(MARKUP)
    widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) == 2
    assert min(widths) > 500
    assert page.evaluate("document.documentElement.scrollWidth") == 340
