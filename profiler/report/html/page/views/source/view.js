/* The files that took something, beside the source of the chosen one. */
import { findOrAdd } from "../../data/measures.js";
import { CoresPlot } from "../../parts/cores_plot.js";
import { fill, h, keepEnd, link, note, reveal } from "../../parts/dom.js";
import { formatAmount } from "../../parts/format.js";
import { splitLegend } from "../../parts/splits.js";
import { PAGE_ROWS, cell, changeCell, row, table } from "../../parts/table.js";
import { Listing } from "./listing.js";

/** @import { App } from "../../app.js" */
/** @import { LineChange } from "../../data/comparison.js" */
/** @import { SourceFile } from "../../data/profile.js" */

const KEYS = "n and p go to the next and the previous line that took something.";

/**
 * The user's own first, and then by their own amount.
 * @param {App} app
 * @param {LineChange[] | undefined} changes
 */
function listFiles({ report, state }, changes) {
  const totals = report.lineTotals(report.weights(state));
  const all = new Set([...totals.keys(), ...(changes ?? []).map(({ file }) => file)]);
  const files = [...all].map((file) => {
    const amount = [...(totals.get(file)?.values() ?? [])].reduce(
      (sum, { self }) => sum + self.total,
      0,
    );
    const change = changes?.reduce((sum, line) => sum + (line.file === file ? line.self : 0), 0);
    return { file, amount, change, isOwn: file.origin === "user" && file.lines.size > 0 };
  });
  return files
    .filter(({ amount, change, isOwn }) => isOwn || amount > 0 || change)
    .sort((a, b) => Number(b.isOwn) - Number(a.isOwn) || b.amount - a.amount);
}

/**
 * @param {App} app
 * @param {ReturnType<typeof listFiles>} files
 * @param {SourceFile | undefined} chosen
 */
function fileTable(app, files, chosen) {
  const rows = files.slice(0, PAGE_ROWS).map(({ file, amount, change, isOwn }) => {
    const name = link(file.path, () => app.go({ file: file.id, line: 0 }), keepEnd);
    const element = row(
      cell(isOwn ? "name own" : "name", name),
      Boolean(change) && changeCell(change ?? 0, app.state.metric),
      cell("number faint", amount > 0 && formatAmount(amount, app.state.metric)),
    );
    element.classList.toggle("chosen", file === chosen);
    return element;
  });
  return table(rows);
}

/** @param {App} app */
export function createSourceView(app) {
  const plot = new CoresPlot(app, "strip");
  const fileList = h("nav", { class: "scroller files", "aria-label": "Files" });
  const source = h("section", { class: "scroller source", tabindex: "0", "aria-label": "Source" });
  const status = h("div", { class: "status" });
  /** @type {SourceFile | undefined} */
  let shownFile;
  /** @type {Listing | undefined} */
  let listing;
  /** @type {Map<SourceFile, Set<number>>} The lines that have been in view. */
  const unfolded = new Map();

  /** @param {(lines: number[], chosen: number) => number | undefined} pick */
  function move(pick) {
    const line = listing && pick(listing.measured, listing.chosenLine ?? 0);
    if (line && shownFile) {
      app.adjust({ file: shownFile.id, line });
    }
  }
  const keys = {
    n: () => move((lines, chosen) => lines.find((line) => line > chosen)),
    p: () => move((lines, chosen) => lines.findLast((line) => line < chosen)),
  };

  function update() {
    const { report, state } = app;
    const changes = report.comparison(state)?.lines();
    const files = listFiles(app, changes);
    const chosen = report.profile.files[state.file - 1] ?? files[0]?.file;
    const scrollTop = chosen === shownFile ? source.scrollTop : 0;
    shownFile = chosen;
    const ownChanges = changes?.filter(({ file }) => file === chosen);
    listing =
      chosen &&
      new Listing(
        app,
        chosen,
        findOrAdd(unfolded, chosen, () => new Set()),
        ownChanges,
      );
    fill(fileList, fileTable(app, files, chosen));
    fill(source, listing?.render() ?? note("No line was sampled here."));
    fill(
      status,
      h("span", { class: "faint keys" }, KEYS),
      splitLegend(report.weights(state).split),
    );
    plot.update();
    source.scrollTop = scrollTop;
    const chosenRow = source.querySelector(".chosen");
    if (chosenRow) {
      reveal(source, chosenRow);
    }
  }
  const panes = h("div", { class: "panes" }, fileList, source);
  return { element: h("div", { class: "column" }, plot.element, panes, status), update, keys };
}
