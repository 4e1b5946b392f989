/* What was spent under each label. Choosing one narrows every other view to it. */
import { Split, findOrAdd } from "../data/measures.js";
import { CoresPlot } from "../parts/cores_plot.js";
import { card, checkbox, fill, h, link, note } from "../parts/dom.js";
import { formatAmount, formatMetric } from "../parts/format.js";
import { splitBar, splitLegend } from "../parts/splits.js";
import {
  PAGE_ROWS,
  cell,
  changeCell,
  headRow,
  heading,
  moreButton,
  row,
  table,
} from "../parts/table.js";

/** @import { App } from "../app.js" */
/** @import { Weights } from "../data/weights.js" */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} metric
 * @property {"byLabel" | "bySetLabel"} field Of the weights.
 */

/**
 * @typedef {object} Entry
 * @property {string[]} path The names around the label, and its own.
 * @property {Split[]} splits By column.
 * @property {number[]} before The same, in the base.
 */

const INDENT_EM = 1.2;
const HELP =
  "Wall time is that of the threads that set the label. The other amounts include the processes " +
  "started under it. Each includes the labels inside it.";

/**
 * @param {App} app
 * @returns {Column[]}
 */
function listColumns({ report, state }) {
  const { metric } = state;
  const title = metric === "wall" ? "With workers" : formatMetric(report.filter(state));
  return [
    { title: "Wall time", metric: "wall", field: "bySetLabel" },
    { title: "CPU time", metric: "cpu", field: "byLabel" },
    ...(metric !== "cpu" ? [{ title, metric, field: /** @type {const} */ ("byLabel") }] : []),
  ];
}

/**
 * By path. In a flat list a label's path is only its name, so all its places are summed.
 * @param {App} app
 * @param {Column[]} columns
 * @param {boolean} isFlat
 */
function sumLabels({ report, state }, columns, isFlat) {
  /** @type {Map<string, Entry>} */
  const entries = new Map();
  /** @type {(weights: Weights, label: number) => Entry} */
  const find = ({ profile }, label) => {
    const path = profile
      .labelNames(label)
      .slice(0, isFlat ? 1 : undefined)
      .reverse();
    return findOrAdd(entries, JSON.stringify(path), () => {
      return { path, splits: columns.map(() => new Split()), before: columns.map(() => 0) };
    });
  };
  columns.forEach(({ metric, field }, i) => {
    const choices = { ...state, metric, label: "" };
    const weights = report.weights(choices);
    for (const label of weights.byLabel.keys()) {
      find(weights, label).splits[i].include(weights[field].get(label) ?? new Split());
    }
    const base = report.comparison(choices)?.base;
    for (const label of base?.byLabel.keys() ?? []) {
      find(base ?? weights, label).before[i] += base?.[field].get(label)?.total ?? 0;
    }
  });
  return [...entries.values()];
}

/**
 * Each label comes before those inside it.
 * @param {Entry[]} entries
 * @param {number} column That by which neighbours are ranked.
 */
function arrange(entries, column) {
  /** @type {Map<string, Entry[]>} */
  const byOuter = new Map();
  entries.sort(
    (a, b) =>
      b.splits[column].total - a.splits[column].total || b.splits[1].total - a.splits[1].total,
  );
  for (const entry of entries) {
    findOrAdd(byOuter, JSON.stringify(entry.path.slice(0, -1)), () => []).push(entry);
  }
  /** @type {(path: string[]) => Entry[]} */
  const inside = (path) =>
    (byOuter.get(JSON.stringify(path)) ?? []).flatMap((entry) => [entry, ...inside(entry.path)]);
  return inside([]);
}

/**
 * @param {App} app
 * @param {Column[]} columns
 * @param {Entry[]} entries
 */
function labelTable(app, columns, entries) {
  const { report, state } = app;
  const comparisons = columns.map(({ metric }) =>
    report.comparison({ ...state, metric, label: "" }),
  );
  const most = columns.map((_, i) => Math.max(...entries.map(({ splits }) => splits[i].total)));
  const rows = entries.map(({ path, splits, before }) => {
    const name = path[path.length - 1];
    const amounts = columns.flatMap(({ metric }, i) => [
      comparisons[i] && changeCell(comparisons[i].change(splits[i].total, before[i]), metric),
      cell("number value", formatAmount(splits[i].total, metric)),
      cell("meter", splitBar(splits[i], most[i], metric)),
    ]);
    const choose = () => {
      const waits = state.metric === "cpu" && 2 * splits[1].total < splits[0].total;
      const metric = waits ? "wall" : state.metric;
      app.go({ view: "flame", label: name, metric, search: "", find: 0, zoom: [] });
    };
    const isKnown = splits.some(({ total }) => total > 0);
    const title = cell("name", isKnown ? link(name, choose) : h("span", {}, name));
    title.style.paddingLeft = `${(path.length - 1) * INDENT_EM}em`;
    const element = row(amounts, title);
    element.ariaLevel = String(path.length);
    element.classList.toggle("chosen", name === state.label);
    return element;
  });
  const headings = columns.flatMap(({ title }, i) => [
    comparisons[i] && heading("number value", "Δ"),
    heading("number value", title),
    h("div", { class: "meter" }),
  ]);
  return table(rows.length > 0 ? [headRow(headings, heading("name", "Label")), ...rows] : []);
}

/** @param {App} app */
export function createLabelsView(app) {
  const plot = new CoresPlot(app, "strip");
  const page = h("div", { class: "page labels" });
  let rowCount = PAGE_ROWS;

  function update() {
    const { report, state } = app;
    const search = state.search.toLowerCase();
    const columns = listColumns(app);
    const matching = sumLabels(app, columns, state.flatLabels || search !== "").filter(
      ({ path }) => {
        return path[0].toLowerCase().includes(search);
      },
    );
    const entries = arrange(matching, state.metric === "cpu" || state.metric === "wall" ? 0 : 2);
    const more = moreButton(entries.length - rowCount, () => {
      rowCount *= 2;
      app.adjust({});
    });
    const remark = h(
      "div",
      { class: "actions" },
      splitLegend(report.weights({ ...state, metric: "wall", label: "" }).split),
      checkbox("Nested", !state.flatLabels, (isNested) => app.go({ flatLabels: !isNested })),
    );
    const list = labelTable(app, columns, entries.slice(0, rowCount));
    fill(page, card("Labels", remark, list, more, note(HELP)));
    plot.update();
  }
  return {
    element: h("div", { class: "column" }, plot.element, h("div", { class: "scroller" }, page)),
    update,
  };
}
