/* The choices that hold for all views. */
import { METRICS } from "../data/measures.js";
import { groupByRole } from "../data/profile.js";
import { bindKeys, checkbox, chip, fill, h } from "./dom.js";
import { formatCount, formatGroup, formatMetric, formatProcess, formatRange } from "./format.js";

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

/** @param {App} app */
function createMetricChoice(app) {
  const options = app.report.metrics.map((name) => h("option", { value: name }));
  const element = select("Metric", options, (metric) => app.go({ metric }));
  function update() {
    const filter = app.report.filter(app.state);
    options.forEach((option) => (option.text = formatMetric({ ...filter, metric: option.value })));
    element.value = app.state.metric;
  }
  return { element, update };
}

/** @param {App} app */
function createProcessChoice(app) {
  const element = select("Processes", listProcesses(app), (process) =>
    app.go({ process, zoom: [], scroll: 0 }),
  );
  /** Stands for processes that a link chose. */
  const several = h("option");
  function update() {
    const { report, state } = app;
    several.remove();
    element.value = state.process;
    if (element.selectedIndex < 0) {
      several.text = formatCount(report.filter(state).processes.length, "process", "processes");
      several.value = state.process;
      element.append(several);
      element.value = state.process;
    }
  }
  return { element, update };
}

/** @param {App} app */
function listFilters(app) {
  const { range, label, metric } = app.state;
  const remark = METRICS[metric].isOfWholeRun ? " (this metric is of the whole run)" : "";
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
  const metric = createMetricChoice(app);
  const process = createProcessChoice(app);
  const filters = h("div", { class: "filters" });
  const search = h("input", {
    type: "search",
    placeholder: "Search ( / )",
    "aria-label": "Search",
  });
  search.addEventListener("input", () => app.adjust({ search: search.value, find: 0 }));
  bindKeys(search, { Enter: () => search.blur() });
  const element = h("div", { class: "controls" }, metric.element, process.element, filters, search);
  const isSearchable = () =>
    views.some((view) => view.name === app.state.view && view.isSearchable);

  function update() {
    const { state } = app;
    metric.update();
    process.update();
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
