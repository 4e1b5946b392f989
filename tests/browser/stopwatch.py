"""Opens a report and uses it, for the benchmark. Prints the seconds of each step as JSON."""

import json
import sys
import time
from pathlib import Path

from browsers import launch_browser
from playwright.sync_api import sync_playwright

# The second callback runs once the first one's frame has been drawn.
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def list_steps(page, url):
    mouse, keys = page.mouse, page.keyboard

    def drag():
        mouse.move(500, 400)
        mouse.down()
        mouse.move(1100, 400)
        mouse.up()

    def toggle(name):
        page.evaluate("name => document.querySelector(`[data-key='${name}']`).click()", name)

    return {
        "open": lambda: page.goto(url),
        "timeline": lambda: keys.press("2"),
        "scroll the timeline": lambda: page.evaluate(
            "document.querySelector('.virtual').scrollTop = 2000"
        ),
        "drag over it": drag,
        "flame graph": lambda: keys.press("3"),
        "point at a box": lambda: mouse.move(100, 330),
        "zoom to it": lambda: mouse.click(100, 330),
        "invert": lambda: toggle("Inverted"),
        "split by process": lambda: toggle("By process"),
        "functions": lambda: keys.press("4"),
        "source": lambda: keys.press("5"),
    }


def main():
    seconds = {}
    with sync_playwright() as playwright:
        page = launch_browser(playwright).new_page(viewport={"width": 1440, "height": 900})
        faults = []
        page.on("pageerror", lambda error: faults.append(error.message))
        for name, step in list_steps(page, Path(sys.argv[1]).absolute().as_uri()).items():
            start = time.perf_counter()
            step()
            page.evaluate(NEXT_FRAME)
            seconds[name] = time.perf_counter() - start
    if faults:
        sys.exit("\n".join(faults))
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
