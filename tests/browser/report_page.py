"""Uses the HTML report as a reader does: by what it shows, with the mouse and the keyboard."""

import re

# Only a hang reaches this.
TIMEOUT_MS = 300_000
FLAME_ROW_HEIGHT = 24
LANES = "Threads over time"
LANE_HEIGHT = 26
AMOUNT = re.compile(r"(\d+(?:\.(\d+))?) ?(\w*)")
UNITS = {"": 1, "ms": 1e-3, "s": 1, "B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}

READ_CELLS = """rows => rows.map(row => [...row.querySelectorAll("[role=cell]")].map(
    cell => [...cell.childNodes].map(node => node.textContent).join(" ").trim()))"""
READ_FUNCTIONS = """rows => rows.map(row => [
    [...row.querySelector(".name").children].map(node => node.textContent).join(" ").trim(),
    [...row.querySelectorAll(".value")].map(cell => cell.textContent)])"""
READ_LANES = "lanes => lanes.map(lane => [...lane.children].map(part => part.textContent))"
READ_COLOR = """(area, [x, y]) => {
    const canvas = area.querySelector("canvas");
    const pixel = new OffscreenCanvas(1, 1).getContext("2d");
    pixel.drawImage(canvas, -Math.round(x * canvas.width), -y);
    return [...pixel.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}"""
RESOLVE_COLOR = """(area, name) => {
    const canvas = area.querySelector("canvas");
    canvas.style.color = `var(--${name})`;
    return getComputedStyle(canvas).color.match(/\\d+/g).map(Number);
}"""


def lane_y(lane):
    return (lane + 0.5) * LANE_HEIGHT


def write_html(runner, profile, *options, path=None):
    path = path or profile.with_suffix(".html")
    runner.run_reporter(profile, "-o", path, *options).succeeded()
    return path


def amount(text):
    """Seconds or bytes."""
    number, _, unit = AMOUNT.match(text or "0").groups()
    return float(number) * UNITS[unit]


def is_shown_as(value, text, noise=0):
    """Whether the value rounds to the text."""
    number, decimals, unit = AMOUNT.match(text).groups()
    # Sizes have three digits, but lose their zeros after the point.
    places = 3 - len(number.split(".")[0]) if UNITS[unit] > 1 else len(decimals or "")
    step = 10 ** -max(places, 0) * UNITS[unit] if text != "0" else 0
    return abs(value - amount(text)) <= step / 2 + noise


class ReportPage:
    def __init__(self, page, root=None):
        """`root` is the frame that holds the report, if the page does not."""
        self.page = page
        self.root = root or page
        self.root.get_by_role("navigation", name="Views").wait_for()

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True).first

    def show(self, view):
        self.root.get_by_role("navigation", name="Views").get_by_text(view).click()
        return self

    @property
    def view(self):
        return self.root.locator("[aria-current]").inner_text()

    def choose(self, control, option):
        self.root.get_by_role("combobox", name=control).select_option(label=option)

    def toggle(self, checkbox):
        self.root.get_by_label(checkbox).click()

    def figure(self, title):
        return self.root.locator(f"dt:text-is('{title}') + dd").inner_text()

    def region(self, name):
        return self.root.get_by_role("region", name=name, exact=True)

    def rows(self, region=None):
        """The text of each cell, in a region or else in the view's first table."""
        scope = self.region(region) if region else self.root.get_by_role("table").first
        return scope.locator(".row:not(.head)").evaluate_all(READ_CELLS)

    def functions(self):
        """The self and total amounts in the table of functions, by name and place."""
        rows = self.root.locator(".functions .row:not(.head)").evaluate_all(READ_FUNCTIONS)
        return {name: tuple(values[-2:]) for name, values in rows}

    def source_line(self, number):
        return self.region("Source").locator(f"[data-line='{number}']")

    def source_amounts(self, number):
        return self.source_line(number).evaluate_all(READ_CELLS)[0][:-2]

    @property
    def chosen_line(self):
        return int(self.region("Source").locator(".chosen").get_attribute("data-line"))

    def area(self, name):
        return self.root.get_by_role("application", name=name)

    def point(self, area, share, y):
        box = self.area(area).bounding_box()
        return box["x"] + share * box["width"], box["y"] + y

    def drag(self, area, start, end):
        self.page.mouse.move(*self.point(area, start, 10))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(area, end, 10), steps=3)
        self.page.mouse.up()

    def tooltip_at(self, area, share, y):
        """Its lines, or none if there is no tooltip."""
        self.page.mouse.move(*self.point(area, share, y))
        return "".join(self.root.get_by_role("tooltip").all_inner_texts()).splitlines()

    def has_color(self, area, share, y, color):
        return self.color_at(area, share, y) == self.area(area).evaluate(RESOLVE_COLOR, color)

    def color_at(self, area, share, y):
        return self.area(area).evaluate(READ_COLOR, [share, y])

    def lanes(self):
        """The total of each lane in view, by its name."""
        return dict(self.root.locator(".lane-names button").evaluate_all(READ_LANES))

    @property
    def notice(self):
        return self.root.locator(".notices").inner_text()

    def flame_box(self, share, depth):
        return self.tooltip_at("Flame graph", share, (depth + 0.5) * FLAME_ROW_HEIGHT)

    def click_flame_box(self, share, depth):
        self.page.mouse.click(*self.point("Flame graph", share, (depth + 0.5) * FLAME_ROW_HEIGHT))

    def flame_path(self, share):
        """The names of the boxes below one point of the top one."""
        names = []
        while lines := self.flame_box(share, len(names) + 1):
            names.append(lines[0])
        return names

    @property
    def status(self):
        return self.root.get_by_role("status").inner_text()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
