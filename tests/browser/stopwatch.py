"""Opens a report and uses it, for the benchmark. Prints the seconds of each step as JSON.

    stopwatch.py REPORT [--cpu]

With --cpu they are the CPU time of the browser's processes, which a busy machine hardly changes.
"""

import json
import sys
import time
from pathlib import Path

from browsers import launch_browser
from playwright.sync_api import sync_playwright

IDLE_CPU_S = 0.05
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


def make_cpu_clock(browser):
    session = browser.new_browser_cdp_session()
    seconds_by_pid = {}

    def read():
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        seconds_by_pid.update({process["id"]: process["cpuTime"] for process in processes})
        return sum(seconds_by_pid.values())

    return read


def main():
    seconds = {}
    with sync_playwright() as playwright:
        browser = launch_browser(playwright)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        clock = time.perf_counter
        if "--cpu" in sys.argv:
            clock = make_cpu_clock(browser)
            # The browser's own start goes on for a while, and is no part of opening the report.
            start = 0
            while clock() - start > IDLE_CPU_S:
                start = clock()
                time.sleep(2)
        faults = []
        page.on("pageerror", lambda error: faults.append(error.message))
        for name, step in list_steps(page, Path(sys.argv[1]).absolute().as_uri()).items():
            start = clock()
            step()
            page.evaluate(NEXT_FRAME)
            seconds[name] = clock() - start
    if faults:
        sys.exit("\n".join(faults))
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
