/* The choices that hold for all views. */
import { METRICS } from "../data/measures.js";
import { groupByRole } from "../data/profile.js";
import { bindKeys, button, checkbox, fill, h } from "./dom.js";
import { formatGroup, formatProcess, formatRange } from "./format.js";

/** @import { App } from "../app.js" */
/** @import { ViewEntry } from "../views/list.js" */

/**
 * @param {string} title
 * @param {HTMLElement[]} options
 * @param {(value: string) => void} change
 */
function select(title, options, change) {
  const element = h("select", { "aria-label": title }, options);
  element.addEventListener("change", () => change(element.value));
  return element;
}

/** @param {App} app */
function listProcesses({ report }) {
  const options = groupByRole(report.profile.shownProcesses).flatMap((group) => {
    const each = group.map((process) => {
      return h("option", { value: String(process.id) }, formatProcess(process));
    });
    const all = h("option", { value: group[0].role }, formatGroup(group));
    return group.length > 1 ? [all, h("optgroup", { label: `Each ${group[0].role}` }, each)] : each;
  });
  return [h("option", { value: "" }, "All processes"), ...options];
}

/**
 * @param {string} text
 * @param {() => void} clear
 */
function chip(text, clear) {
  return button({ class: "chip", title: "Remove this filter" }, clear, h("span", {}, text));
}

/** @param {App} app */
function listFilters(app) {
  const { range, label, metric } = app.state;
  const remark = METRICS[metric].isInBytes ? " (allocations are of the whole run)" : "";
  return [
    range.length > 0 && chip(formatRange(range) + remark, () => app.go({ range: [] })),
    label !== "" && chip(label, () => app.go({ label: "" })),
  ];
}

/**
 * @param {App} app
 * @param {ViewEntry[]} views
 */
export function createControls(app, views) {
  const metrics = app.report.metrics.map((name) =>
    h("option", { value: name }, METRICS[name].title),
  );
  const metric = select("Metric", metrics, (value) => app.go({ metric: value }));
  const process = select("Processes", listProcesses(app), (value) =>
    app.go({ process: value, zoom: [] }),
  );
  const filters = h("div", { class: "filters" });
  const search = h("input", {
    type: "search",
    placeholder: "Search ( / )",
    "aria-label": "Search",
  });
  search.addEventListener("input", () => app.adjust({ search: search.value }));
  bindKeys(search, { Enter: () => search.blur() });
  const element = h("div", { class: "controls" }, metric, process, filters, search);
  const isSearchable = () =>
    views.some((view) => view.name === app.state.view && view.isSearchable);

  function update() {
    const { state } = app;
    metric.value = state.metric;
    process.value = state.process;
    search.value = state.search;
    search.hidden = !isSearchable();
    const folding = checkbox("Fold library frames", !state.allFrames, (isFolded) => {
      app.go({ allFrames: !isFolded, zoom: [] });
    });
    fill(filters, folding, listFilters(app));
  }

  function focusSearch() {
    if (!isSearchable()) {
      app.go({ view: "functions" });
    }
    search.select();
    search.focus();
  }

  return { element, update, focusSearch };
}
