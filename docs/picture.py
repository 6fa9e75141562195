"""Make the README's picture: python docs/picture.py. It needs the extra `test`, and Chromium."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import tablebase

VARIANT, MOVES = "connect4-5x4", "3+3+2+4+4+2"


def main() -> None:
    with tempfile.TemporaryDirectory() as library, sync_playwright() as playwright:
        tablebase.generate(VARIANT, library, lean=True)
        command = [sys.executable, "-m", "tablebase", "serve", "--port", "0", "--dir", library]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1060, "height": 690})
                page.goto(f"{server.stdout.readline().strip()}?dataset={VARIANT}&moves={MOVES}")
                page.wait_for_selector("#board svg")
                page.screenshot(path=Path(__file__).with_name("explorer.png"), full_page=True)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
