"""The explorer and a report, in Chromium. No page may ask any other host for anything."""

import os
import re
import shutil
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect, sync_playwright

import tablebase

from .helpers import alter_manifest, digests
from .serving import serving

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
MARKUP = "<img src=x onerror=alert(1)>"

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs `chromium` on the PATH, or $CHROMIUM"),
    pytest.mark.xdist_group("chess"),
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def served(solved, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shelf")
    library = solved("chess-kpvk").path.parent
    for variant in ("tictactoe", "achi", "go-2x2", "kalah-2x4"):
        shutil.copytree(solved(variant).path, folder / variant)
    for piece in "pnbrq":
        shutil.copytree(library / f"chess-k{piece}vk", folder / f"chess-k{piece}vk")
    tablebase.prove("tictactoe", folder)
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


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def paste(page, text):
    page.locator("#paste-text").fill(text)
    button(page, "Show").click()


class Slow:
    """Holds back the server's answers at some address, until they are released."""

    def __init__(self, page, pattern):
        self._page, self._pattern, self._held = page, pattern, []
        page.route(pattern, lambda route: self._held.append(route))

    def wait_for(self, count):
        while len(self._held) < count:
            self._page.wait_for_timeout(20)

    def release(self):
        """The latest first, so that a stale answer comes after the one that counts."""
        for route in reversed(self._held):
            with suppress(Error):  # the page may have given it up
                route.fulfill(response=route.fetch())
        self._page.unroute(self._pattern)


def test_the_first_page_has_the_librarys_games(page):
    page.goto("")
    card = page.get_by_role("link", name="Tic-tac-toe").first
    expect(card).to_contain_text("tictactoe is a draw under perfect play.")
    expect(page.locator("#library-view")).to_contain_text("A ply is one player's move.")
    expect(page.locator("#games li")).to_have_count(10)
    card.scroll_into_view_if_needed()
    expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
    card.click()
    settle(page, 0)
    expect(page.locator("#key")).to_contain_text("W5 wins in 5 plies")
    page.go_back()
    expect(card).to_be_visible()


def test_a_setting_and_a_paste_while_a_dataset_loads(page):
    page.goto("?dataset=tictactoe&moves=b2")
    settle(page, 1)
    slow = Slow(page, "**/api/view?*")
    page.get_by_label("Dataset").select_option("go-2x2")
    expect(page.locator("#loading")).to_be_visible()
    expect(page.locator("#board svg")).to_have_count(0)
    page.get_by_label("Show values").uncheck()
    paste(page, "X./.. O")
    slow.wait_for(3)
    slow.release()
    settle(page, 0)
    expect(page.locator("#current")).to_have_text("X./.. O")
    expect(page.locator("#headline")).to_have_text("White to move.")
    expect(page.get_by_label("Dataset")).to_have_value("go-2x2")
    expect(page.locator("#loading")).to_be_hidden()


def test_a_bad_paste_while_loading_leaves_no_blank_page(page):
    slow = Slow(page, "**/api/view?*")
    page.goto("?dataset=tictactoe")
    paste(page, "nonsense")
    slow.wait_for(2)
    slow.release()
    expect(page.get_by_role("alert")).to_contain_text("malformed in tictactoe")
    expect(page.locator("#current")).to_have_text(".../.../...")
    page.reload()
    expect(page.locator("#paste-text")).to_have_value("nonsense")


def test_back_keeps_the_settings_and_legal_clicks_are_marked(page):
    page.goto("?dataset=tictactoe")
    place(page, "b2").click()
    settle(page, 1)
    page.get_by_label("Show values").uncheck()
    expect(page.locator("#board .hint")).to_have_count(8)
    page.go_back()
    expect(page.locator("#board .hint")).to_have_count(9)
    expect(page.get_by_label("Show values")).not_to_be_checked()


def test_a_double_click_is_one_move_and_pass_is_by_the_board(page):
    page.goto("?dataset=go-2x2")
    settle(page, 0)
    passing = page.locator("#choices").get_by_role("button", name="Pass")
    passing.hover()
    page.mouse.down()
    page.mouse.up()
    settle(page, 1)  # the answer has come between the two clicks
    passing.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    place(page, "a1").click()
    settle(page, 2)
    expect(page.locator("#history")).to_have_text("1.pass2.a1")


def test_presses_while_an_answer_is_on_its_way(page):
    page.goto("?dataset=tictactoe")
    settle(page, 0)
    slow = Slow(page, "**/api/open?*")
    paste(page, "1. b2 b3 {oops} 2. a1 c3")
    slow.wait_for(1)
    page.get_by_label("How well").select_option("at random")
    slow.release()
    expect(page.locator("#history .mistake")).to_have_text("2.b3?")

    slow = Slow(page, "**/api/view?*")
    button(page, "Next").click(click_count=3)
    slow.wait_for(3)
    slow.release()
    expect(page.locator("#history [aria-current]")).to_have_text("3.a1")

    slow = Slow(page, "**/api/view?*")
    page.locator("#typed-moves").fill("c1")
    button(page, "Play").dblclick()
    slow.wait_for(1)
    slow.release()
    expect(page.locator("#current")).to_have_text(".O./.X./X.O")


def test_a_failed_reply_is_retried(page):
    page.goto("?dataset=tictactoe&side=1")
    settle(page, 0)
    page.route(re.compile(r"moves=b2\+"), lambda route: route.abort(), times=2)
    place(page, "b2").click()
    settle(page, 2)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_end_has_totals_and_says_who_you_were(page, solved):
    line = solved("kalah-2x4").probe().line
    page.goto(f"?dataset=kalah-2x4&side=0&moves={'+'.join(line)}")
    said = "The game is over: second wins by 12, 14 to 2. You were second (the top row), and won."
    expect(page.locator("#headline")).to_have_text(said)
    page.goto("?dataset=tictactoe&moves=a1+a2+b1+b2+c1")
    expect(page.locator("#board .deciding")).to_have_count(3)


def test_a_third_repetition_ends_the_game(page):
    page.goto("?dataset=chess-krvk&board=8/8/8/4k3/8/8/8/R3K3+w&moves=Ra2+Ke6+Ra1+Ke5+Ra2+Ke6+Ra1")
    settle(page, 7)
    page.locator("#moves").get_by_role("button", name="Ke5").click()
    expect(page.locator("#headline")).to_contain_text("arisen three times, which ends the game")
    expect(page.locator("#board [data-place]")).to_have_count(0)


def test_a_proofs_opponent_is_not_called_perfect(page):
    page.goto("?dataset=tictactoe-proof")
    settle(page, 0)
    expect(page.get_by_label("How well")).not_to_contain_text("perfect")
    expect(page.locator("#opponent")).to_have_text("Play against the proof")


def test_a_fen_and_a_file_of_games_open_in_the_table_that_holds_them(page):
    page.goto("?dataset=tictactoe")
    paste(page, "8/8/8/4k3/8/8/3KR3/8 b - - 0 1")
    expect(page.get_by_label("Dataset")).to_have_value("chess-krvk")
    paste(page, "8/8/8/4k3/8/8/3KRR2/8 b - - 0 1")
    expect(page.get_by_role("alert")).to_contain_text("generate chess-krrvk")

    games = (
        '[White "Short"]\n\n1. e4 e5 1-0\n\n'
        f'[White "{MARKUP}"]\n[FEN "8/8/8/4k3/4p3/3K4/4P3/8 w - - 0 50"]\n\n'
        "50. Ke3 Kf5 51. Kd4 Kg6 52. Kxe4 Kf6 53. Kd5 Kf5 54. Kd6 Ke4 55. Ke6 Ke3 *\n"
    )
    file = {"name": "games.pgn", "mimeType": "text/plain", "buffer": games.encode("utf-16")}
    page.locator("#file").set_input_files(file)
    expect(page.locator("#remark")).to_contain_text("take this game up after 5 plies")
    expect(page.locator("#game option")).to_have_text(["1. Short", f"2. {MARKUP}"])
    expect(page.get_by_label("Dataset")).to_have_value("chess-kpvk")
    expect(page.locator("#history .mistake")).to_have_text(["54.Kd6?"])
    button(page, "Next mistake").click()
    expect(page.locator("#remark")).to_have_text("Next came Kd6, which turned a win into a draw.")
    button(page, "Best move").click()
    button(page, "Back to the game").click()
    expect(page.locator("#history [aria-current]")).to_have_text("53...Kf5")
    page.reload()
    button(page, "Next").click()
    expect(page.locator("#remark")).to_contain_text("Kd6 was a mistake")


@pytest.mark.slow
def test_moves_of_the_l_game_with_and_without_a_neutral_piece(browser, solved):
    with serving(solved("lgame").path) as explorer, browser.new_page() as page:
        page.goto(f"{explorer.address}?dataset=lgame")
        for name in ("b4", "d3"):
            place(page, name).click()
            expect(page.locator(f'[aria-label="{name}, chosen"]')).to_have_count(1)
        button(page, "End the move here").click()
        expect(page.locator("#history")).to_have_text("1.b4d3")
        page.go_back()
        settle(page, 0)
        for name in ("b4", "d3", "a4"):
            place(page, name).click()
            expect(page.locator(f'[aria-label="{name}, chosen"]')).to_have_count(1)
        place(page, "c3").click()
        expect(page.locator("#history")).to_have_text("1.b4d3+a4c3")


def test_typed_sql_outlives_a_question_and_a_reload(page):
    page.goto("?dataset=tictactoe&tab=sql")
    expect(page.locator("#schema")).to_contain_text("good_moves")
    page.locator("#sql").fill("SELECT 1 AS mine")
    page.get_by_label("Question").select_option("puzzles")
    page.locator("#parameters input").first.fill("3")
    page.locator("#parameters select").select_option("quickest")
    page.locator("#parameters input").last.fill("2")
    button(page, "Run").click()
    expect(page.locator("#status")).to_have_text("2 rows from tictactoe.", timeout=90_000)
    expect(page.locator("#result td:last-child").first).to_have_text(re.compile(r"^\w+ \w+ \w+$"))
    page.locator("#sql").fill("SELECT 2 AS edited")
    expect(page.locator("#status")).to_contain_text("has changed")
    page.reload()
    expect(page.locator("#sql")).to_have_value("SELECT 2 AS edited")
    page.get_by_label("Question").select_option("Your own")
    expect(page.locator("#sql")).to_have_value("SELECT 1 AS mine")


def test_a_result_never_stands_under_other_settings(page):
    page.goto("?dataset=tictactoe&tab=sql")
    page.get_by_label("Compare all tables").check()
    button(page, "Run").click()
    expect(page.locator("#status")).to_contain_text("Left out: tictactoe-proof")
    page.get_by_label("Compare all tables").uncheck()
    expect(page.locator("#result")).to_be_hidden()

    slow = Slow(page, "**/api/sql")
    button(page, "Run").click()
    slow.wait_for(1)
    page.get_by_label("Dataset").select_option("achi")
    slow.release()
    expect(page.locator("#status")).to_be_empty()
    expect(page.locator("#result")).to_be_hidden()


def test_stop_and_the_place_of_a_syntax_error(page):
    page.goto("?dataset=tictactoe&tab=sql")
    page.locator("#sql").fill("SELECT count(*) FROM range(10000000000000) WHERE hash(range) = 1")
    button(page, "Run").click()
    button(page, "Stop").click()
    expect(page.locator("#status")).to_have_text("Stopped.")
    page.locator("#sql").fill("SELECT ply\nFROM plies WHERE AND")
    button(page, "Run").click()
    expect(page.get_by_role("alert")).to_contain_text("at line 2, column 18")
    selected = "box => box.value.slice(box.selectionStart, box.selectionEnd)"
    assert page.locator("#sql").evaluate(selected) == "AND"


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
    expect(page.locator("#current")).to_have_text("XX./OO./...")


def test_playing_against_the_table_by_keyboard_on_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 640})
    page.goto("?dataset=tictactoe")
    settle(page, 0)
    page.get_by_label("It plays").select_option("second (O)")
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
    page.locator("#paste-text").fill("XXX/XXX/...")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("is illegal in achi")
    page.locator("#paste-text").fill("XOX/O.O/XOX")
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
    expect(page.locator("#current")).to_have_text(board)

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
    assert max(widths) < 380
    assert page.evaluate("document.documentElement.scrollWidth") == 340


@pytest.mark.parametrize("width", [390, 1000])
def test_nothing_in_a_comparison_is_cut_off(page, served, cli, tmp_path, width):
    assert cli("report", "*", "--dir", served, "--out", tmp_path / "all.html").code == 0
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((tmp_path / "all.html").as_uri())
    page.locator("details").evaluate_all("all => all.forEach(own => own.open = true)")
    overflowing = (
        "all => all.filter(e => e.clientWidth && e.scrollWidth > e.clientWidth + 1).length"
    )
    assert page.locator("html, div, figure, pre").evaluate_all(overflowing) == 0


def test_a_worksheets_answers_have_a_page_of_their_own(page, served, cli, tmp_path):
    out = tmp_path / "sheet.html"
    assert cli("report", served / "tictactoe", "--puzzles", 2, "--out", out).code == 0
    page.goto(out.as_uri())
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 2
