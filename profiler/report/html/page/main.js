/* Puts the page together. */
import { App } from "./app.js";
import { parsePayload } from "./data/payload.js";
import { Report } from "./data/report.js";
import { createControls } from "./parts/controls.js";
import { h, keepFocus } from "./parts/dom.js";
import { createHeader } from "./parts/header.js";
import { createNotices } from "./parts/notices.js";
import { hideTooltip } from "./parts/tooltip.js";
import { listViews } from "./views/list.js";

/** @import { Part } from "./parts/dom.js" */

const report = new Report(parsePayload(document.getElementById("payload")?.textContent ?? ""));
const views = listViews(report);
const app = new App(
  report,
  views.map(({ name }) => name),
  render,
);
const header = createHeader(app, views);
const controls = createControls(app, views);
const notices = createNotices(app);
const main = h("main");
/** @type {Map<string, Part>} */
const openedViews = new Map();

function render() {
  const { state } = app;
  const entry = views.find(({ name }) => name === state.view) ?? views[0];
  const view = openedViews.get(entry.name) ?? entry.create(app);
  openedViews.set(entry.name, view);
  document.documentElement.dataset.theme = state.theme;
  const hadFocusInView = main.contains(document.activeElement);
  hideTooltip();
  keepFocus(() => {
    header.update();
    controls.update();
    notices.update();
    if (main.firstChild !== view.element) {
      main.replaceChildren(view.element);
    }
    view.update();
  });
  if (hadFocusInView && document.activeElement === document.body) {
    const control = view.element.querySelector(".source, .flame, .panes > div .chosen button");
    /** @type {HTMLElement | null} */ (control)?.focus({ preventScroll: true });
  }
}

/** @param {KeyboardEvent} event */
function handleShortcut(event) {
  const isTyping = event.target instanceof Element && event.target.matches("[type=search], select");
  if (isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  const view = views[Number(event.key) - 1];
  const keys = openedViews.get(app.state.view)?.keys ?? {};
  if (Object.hasOwn(keys, event.key)) {
    keys[event.key]();
  } else if (view) {
    app.go({ view: view.name });
  } else if (event.key === "/") {
    event.preventDefault();
    controls.focusSearch();
  } else if (event.key === "Escape" && app.state.range.length > 0) {
    app.go({ range: [] });
  }
}

document.title = `${report.payload.program} · profpython`;
document.body.append(header.element, controls.element, notices.element, main);
addEventListener("keydown", handleShortcut);
addEventListener("popstate", () => app.restore());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", render);
app.restore();
