"""Looking at a page in a real browser."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on PATH")

# A text is clipped where it reaches past the window, or past a box around it that hides or scrolls the rest.
_CLIPPED = """() => {
    document.querySelectorAll("details").forEach(fold => { fold.open = true });
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), clipped = [];
    while (texts.nextNode()) {
        const text = texts.currentNode, range = document.createRange();
        range.selectNodeContents(text);
        const own = range.getBoundingClientRect();
        if (!/[0-9]/.test(text.data) || !own.width) continue;
        let left = 0, right = document.documentElement.clientWidth;
        for (let box = text.parentElement; box; box = box.parentElement) {
            if (getComputedStyle(box).overflowX === "visible") continue;
            const edges = box.getBoundingClientRect();
            [left, right] = [Math.max(left, edges.left), Math.min(right, edges.right)];
        }
        if (own.left < left - 1 || own.right > right + 1) clipped.push(text.data.trim());
    }
    return clipped;
}"""


@contextmanager
def browser_page(width=390):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": width, "height": 800}, offline=True)


def clipped_numbers(page):
    """The texts with a digit that cannot be seen whole without scrolling sideways, folded ones too."""
    return page.evaluate(_CLIPPED)
