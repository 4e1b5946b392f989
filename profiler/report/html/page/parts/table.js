/* Tables of amounts. A click anywhere in a row does what the link in it does. */
import { button, h, keepEnd, link, note } from "./dom.js";
import { formatAmount, formatChange, formatPlace, formatShare } from "./format.js";
import { splitBar } from "./splits.js";

/** @import { App } from "../app.js" */
/** @import { Totals } from "../data/code_totals.js" */
/** @import { Split } from "../data/measures.js" */
/** @import { Code } from "../data/profile.js" */
/** @import { Weights } from "../data/weights.js" */
/** @import { Child } from "./dom.js" */

export const PAGE_ROWS = 200;

/**
 * @param {string} kind Its class.
 * @param {Child[]} children
 */
export function cell(kind, ...children) {
  return h("div", { class: kind, role: "cell" }, ...children);
}

/** @param {(Child | Child[])[]} cells */
export function row(...cells) {
  const element = h("div", { class: "row", role: "row" }, ...cells);
  element.addEventListener("click", () => {
    if (getSelection()?.isCollapsed !== false) {
      element.querySelector("button")?.click();
    }
  });
  return element;
}

/**
 * @param {string} kind Its class.
 * @param {Child[]} children
 */
export function heading(kind, ...children) {
  return h("div", { class: kind, role: "columnheader" }, ...children);
}

/** @param {(Child | Child[])[]} headings */
export function headRow(...headings) {
  return h("div", { class: "row head", role: "row" }, ...headings);
}

/**
 * The heading of amountCells().
 * @param {HTMLElement} title
 */
export function amountHeadings(title) {
  return [title, h("div", { class: "share" }), h("div", { class: "meter" })];
}

/** @param {HTMLElement[]} rows The classes of their cells give the widths. */
export function table(rows) {
  if (rows.length === 0) {
    return note("Nothing was recorded here.");
  }
  return h("div", { class: "table", role: "table" }, rows);
}

/**
 * @param {number} hiddenCount
 * @param {() => void} showMore
 */
export function moreButton(hiddenCount, showMore) {
  const text = `Show more (${hiddenCount.toLocaleString("en")} left)`;
  return hiddenCount > 0 && button({ class: "more", "data-key": "more" }, showMore, text);
}

/**
 * An amount, its share and its bar.
 * @param {Split} split
 * @param {Weights} weights
 * @param {number} most The amount that fills the bar.
 */
export function amountCells(split, weights, most) {
  const { metric } = weights.filter;
  const hasAny = split.total > 0;
  return [
    cell("number value", hasAny && formatAmount(split.total, metric)),
    cell("number faint share", hasAny && formatShare(split.total, weights.split.total)),
    cell("meter", hasAny && splitBar(split, most, metric)),
  ];
}

/**
 * @param {number} change
 * @param {string} metric
 */
export function changeCell(change, metric) {
  return cell(
    `number value ${change > 0 ? "grew" : "shrank"}`,
    change !== 0 && formatChange(change, metric),
  );
}

/**
 * @param {Code} code
 * @param {() => void} act
 */
export function functionCell(code, act) {
  const name = link(code.name, act);
  name.dataset.key = `function ${code.key}`;
  const kind = code.file?.origin === "user" ? "name own" : "name";
  return cell(kind, name, h("span", { class: "faint" }, formatPlace(code)));
}

/**
 * The lines with the largest amounts of their own, without those inside a library's import.
 * @param {App} app
 * @param {Weights} weights
 * @param {number} count
 */
export function hottestLines(app, weights, count) {
  const files = [...app.report.lineTotals(weights).values()];
  const lines = hottest(
    files
      .flatMap((file) => [...file.values()])
      .filter(
        ({ code, line }) => line > 0 && (code.kind !== "module" || code.file?.origin === "user"),
      ),
    count,
  );
  const rows = lines.map(({ code, line, self }) => {
    const { metric } = weights.filter;
    const place = link(
      formatPlace(code, line),
      () => app.showSource(code, line, { metric }),
      keepEnd,
    );
    const text = code.file?.lines.get(line)?.trim() || code.name;
    const waits = metric === "wall" && app.report.lineWaits(app.state, code.file, line);
    return row(
      amountCells(self, weights, lines[0].self.total),
      cell("name", place, h("code", {}, text)),
      waits && cell("aside waited", waits),
    );
  });
  return table(rows);
}

/**
 * @template {Totals} T
 * @param {Iterable<T>} totals
 * @param {number} count
 */
export function hottest(totals, count) {
  const spent = [...totals].filter(({ self }) => self.total > 0);
  return spent.sort((a, b) => b.self.total - a.self.total).slice(0, count);
}
