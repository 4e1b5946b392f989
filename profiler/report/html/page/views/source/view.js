/* The files that took something, beside the source of the chosen one. */
import { CoresPlot } from "../../parts/cores_plot.js";
import { bindKeys, fill, h, link, note, reveal } from "../../parts/dom.js";
import { formatAmount } from "../../parts/format.js";
import { splitLegend } from "../../parts/splits.js";
import { PAGE_ROWS, cell, row, table } from "../../parts/table.js";
import { Listing } from "./listing.js";

/** @import { App } from "../../app.js" */
/** @import { SourceFile } from "../../data/profile.js" */

/**
 * The user's own first, and then by their own amount.
 * @param {App} app
 */
function listFiles({ report, state }) {
  const files = [...report.lineTotals(report.weights(state))].map(([file, lines]) => {
    const amount = [...lines.values()].reduce((sum, { self }) => sum + self.total, 0);
    return { file, amount, isOwn: file.origin === "user" && file.lines.size > 0 };
  });
  return files
    .filter(({ amount, isOwn }) => isOwn || amount > 0)
    .sort((a, b) => Number(b.isOwn) - Number(a.isOwn) || b.amount - a.amount);
}

/**
 * @param {App} app
 * @param {ReturnType<typeof listFiles>} files
 * @param {SourceFile | undefined} chosen
 */
function fileTable(app, files, chosen) {
  const rows = files.slice(0, PAGE_ROWS).map(({ file, amount, isOwn }) => {
    const name = link(file.path, () => app.go({ file: file.id, line: 0 }));
    const element = row(
      cell(isOwn ? "name own" : "name", name),
      cell("number faint", amount > 0 && formatAmount(amount, app.state.metric)),
    );
    element.classList.toggle("chosen", file === chosen);
    return element;
  });
  return table("minmax(0, 1fr) auto", rows);
}

/** @param {App} app */
export function createSourceView(app) {
  const plot = new CoresPlot(app, "strip");
  const fileList = h("nav", { class: "scroller files", "aria-label": "Files" });
  const source = h("div", {
    class: "scroller source",
    tabindex: "0",
    role: "region",
    "aria-label": "Source",
  });
  const status = h("div", { class: "status" });
  /** @type {SourceFile | undefined} */
  let shownFile;
  /** @type {Listing | undefined} */
  let listing;

  /** @param {(lines: number[], chosen: number) => number | undefined} pick */
  function move(pick) {
    const line = listing && pick(listing.measured, listing.chosenLine ?? 0);
    if (line && shownFile) {
      app.adjust({ file: shownFile.id, line });
    }
  }
  bindKeys(source, {
    n: () => move((lines, chosen) => lines.find((line) => line > chosen)),
    p: () => move((lines, chosen) => lines.findLast((line) => line < chosen)),
  });

  function update() {
    const { report, state } = app;
    const files = listFiles(app);
    const chosen = report.profile.files[state.file - 1] ?? files[0]?.file;
    const scrollTop = chosen === shownFile ? source.scrollTop : 0;
    shownFile = chosen;
    listing = chosen && new Listing(app, chosen);
    fill(fileList, fileTable(app, files, chosen));
    fill(source, listing?.render() ?? note("No line was sampled here."));
    const hint = h(
      "span",
      { class: "faint" },
      "N and P go to the next and the previous line that took something.",
    );
    fill(status, hint, splitLegend(report.weights(state).split));
    plot.update();
    source.scrollTop = scrollTop;
    const chosenRow = source.querySelector(".chosen");
    if (chosenRow) {
      reveal(source, chosenRow);
    }
  }
  const panes = h("div", { class: "panes" }, fileList, source);
  return { element: h("div", { class: "column" }, plot.element, panes, status), update };
}
