/* Runs in the page. Opens each view, and lists what a reader could not reach or read. */
() => {
  const LEAST_NAME_WIDTH = 150;
  const LEAST_CODE_WIDTH = 290;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();

  /** Whether the last character of the element's text lies inside it. */
  function showsItsEnd(element) {
    const text = element.querySelector("bdi")?.firstChild ?? element.firstChild;
    const range = new Range();
    range.setStart(text, text.length - 1);
    range.setEnd(text, text.length);
    return box(range).right <= box(element).right + 1;
  }

  const checks = {
    "lies outside the window": [
      "header button, select, input, .tools button, .value, .amount",
      (element) => box(element).left >= 0 && box(element).right <= innerWidth,
    ],
    "scrolls sideways": ["html, .scroller", (part) => part.scrollWidth <= part.clientWidth],
    "has no room for its name": [
      ".functions .row > .name, .files .name, .card .row > .name",
      (name) => box(name).width >= LEAST_NAME_WIDTH || name.closest(".head"),
    ],
    "has no room for its code": [".code", (code) => box(code).width >= LEAST_CODE_WIDTH],
    "is cut at its end": [".keep-end, .labels .link", showsItsEnd],
  };

  return all("header nav button").flatMap((_, i) => {
    all("header nav button")[i].click();
    const view = document.querySelector("[aria-current]").textContent;
    return Object.entries(checks).flatMap(([fault, [selector, isFine]]) => {
      const faulty = all(selector).find((element) => element.checkVisibility() && !isFine(element));
      return faulty ? [`${view}: ${faulty.textContent.slice(0, 60)} ${fault}`] : [];
    });
  });
};
