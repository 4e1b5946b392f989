/* What was spent under each label. Choosing one narrows every other view to it. */
import { Split, findOrAdd } from "../data/measures.js";
import { CoresPlot } from "../parts/cores_plot.js";
import { card, fill, h, link } from "../parts/dom.js";
import { splitLegend } from "../parts/splits.js";
import {
  AMOUNT_COLUMNS,
  PAGE_ROWS,
  amountCells,
  cell,
  moreButton,
  row,
  table,
} from "../parts/table.js";

/** @import { App } from "../app.js" */
/** @import { Weights } from "../data/weights.js" */

/**
 * By name, with the labels inside each. Most first.
 * @param {Weights} weights
 */
function sumLabels({ profile, byLabel }) {
  /** @type {Map<string, Split>} */
  const byName = new Map();
  for (const [label, split] of byLabel) {
    for (const name of new Set(profile.labelNames(label))) {
      findOrAdd(byName, name, () => new Split()).include(split);
    }
  }
  return [...byName].sort(([, a], [, b]) => b.total - a.total);
}

/** @param {App} app */
export function createLabelsView(app) {
  const plot = new CoresPlot(app, "strip");
  const page = h("div", { class: "page" });
  let rowCount = PAGE_ROWS;

  function update() {
    const { report, state } = app;
    const weights = report.weights({ ...state, label: "" });
    const search = state.search.toLowerCase();
    const labels = sumLabels(weights).filter(([name]) => name.toLowerCase().includes(search));
    const rows = labels.slice(0, rowCount).map(([name, split]) => {
      const choose = () => app.go({ view: "flame", label: name, search: "", zoom: [] });
      const element = row(
        amountCells(split, weights, labels[0][1].total),
        cell("name", link(name, choose)),
      );
      element.classList.toggle("chosen", name === state.label);
      return element;
    });
    const more = moreButton(labels.length - rows.length, () => {
      rowCount *= 2;
      app.adjust({});
    });
    fill(
      page,
      card(
        "Labels",
        splitLegend(weights.split),
        table(`${AMOUNT_COLUMNS} minmax(0, 1fr)`, rows),
        more,
      ),
    );
    plot.update();
  }
  return {
    element: h("div", { class: "column" }, plot.element, h("div", { class: "scroller" }, page)),
    update,
  };
}
