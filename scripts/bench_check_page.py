"""The check page in Chromium, with a workbook open, for timing an edit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts import check_page
from scripts.browser import chromium, hosting

_PATIENCE = 300_000
"""In milliseconds."""
_MOVE_A_ROW = """() => new Promise((resolve) => {
    const page = document.documentElement;
    const whenDrawn = () => requestAnimationFrame(() => setTimeout(resolve));
    new MutationObserver(() => page.ariaBusy || whenDrawn()).observe(page, { attributeFilter: ["aria-busy"] });
    document.querySelector("button[aria-label$=down]").click();
})"""


@contextmanager
def editing(workbook: Path, folder: Path) -> Iterator[Callable[[], object]]:
    """Gives a function that moves the first order down, and returns once the new check and plan are drawn."""
    check_page.build(folder)
    with hosting(folder) as address, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(_PATIENCE)
        page.goto(address)
        page.get_by_label("Drop your workbook").set_input_files(workbook)
        page.locator("#plan").wait_for()
        yield lambda: page.evaluate(_MOVE_A_ROW)
        assert page.get_by_text("Moved row").is_visible()
