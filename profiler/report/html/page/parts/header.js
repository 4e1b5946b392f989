/* The program's name, and the tabs. */
import { button, fill, h } from "./dom.js";

/** @import { App } from "../app.js" */
/** @import { ViewEntry } from "../views/list.js" */

/** @param {App} app */
function switchTheme(app) {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (app.state.theme || systemTheme) === "dark" ? "light" : "dark";
  app.go({ theme: theme === systemTheme ? "" : theme });
}

/**
 * @param {App} app
 * @param {ViewEntry[]} views
 */
export function createHeader(app, views) {
  const tabs = h("nav", { "aria-label": "Views" });
  const themeTitle = "Switch between light and dark";
  const element = h(
    "header",
    {},
    h("h1", {}, h("span", { class: "brand" }, "profpython"), " ", app.report.payload.program),
    tabs,
    button({ class: "theme", title: themeTitle, "aria-label": themeTitle }, () => switchTheme(app)),
  );
  function update() {
    const buttons = views.map(({ name, title }, i) => {
      const attributes = {
        "data-key": `tab ${name}`,
        "aria-current": name === app.state.view && "page",
        "aria-keyshortcuts": String(i + 1),
        title: `Key: ${i + 1}`,
      };
      return button(attributes, () => app.go({ view: name }), title);
    });
    fill(tabs, buttons);
  }
  return { element, update };
}
