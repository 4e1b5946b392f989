/* A sortable table of functions, beside the callers and callees of the chosen one. */
import { emptyTotals, findNeighbours } from "../data/code_totals.js";
import { matchesSearch } from "../data/profile.js";
import { CoresPlot } from "../parts/cores_plot.js";
import { bindKeys, button, fill, h, note, reveal } from "../parts/dom.js";
import { formatAmount, formatPlace, formatShare } from "../parts/format.js";
import { splitList } from "../parts/splits.js";
import {
  PAGE_ROWS,
  amountCells,
  amountHeadings,
  cell,
  changeCell,
  functionCell,
  headRow,
  heading,
  moreButton,
  row,
  table,
} from "../parts/table.js";

/** @import { App } from "../app.js" */
/** @import { FunctionTotals, Totals } from "../data/code_totals.js" */
/** @import { Code } from "../data/profile.js" */
/** @import { Weights } from "../data/weights.js" */

/** @typedef {FunctionTotals & {change: number, totalChange: number}} Entry */

const NEIGHBOURS = 30;

/** @type {Record<string, (a: Entry, b: Entry) => number>} */
const ORDERS = {
  self: (a, b) => b.self.total - a.self.total || b.total.total - a.total.total,
  total: (a, b) => b.total.total - a.total.total,
  withWorkers: (a, b) => b.total.total + b.inWorkers - a.total.total - a.inWorkers,
  change: (a, b) => Math.abs(b.change) - Math.abs(a.change),
  totalChange: (a, b) => Math.abs(b.totalChange) - Math.abs(a.totalChange),
  name: (a, b) => a.code.name.localeCompare(b.code.name),
};

/**
 * @param {App} app
 * @returns {Entry[]}
 */
function listEntries({ report, state }) {
  const current = report.functionTotals(report.weights(state));
  const comparison = report.comparison(state);
  const base = comparison ? report.functionTotals(comparison.base) : current;
  return [...new Set([...current.keys(), ...base.keys()])].map((key) => {
    const now = current.get(key) ?? { ...emptyTotals(report.functions[key]), inWorkers: 0 };
    const change = comparison?.change(now.self.total, base.get(key)?.self.total) ?? 0;
    const totalChange = comparison?.change(now.total.total, base.get(key)?.total.total) ?? 0;
    return { ...now, change, totalChange };
  });
}

/**
 * What the function's boxes in the flame graph add up to, where that is more than its total.
 * @param {Entry} entry
 * @param {Weights} weights
 */
function withWorkersCell({ total, inWorkers }, { filter, split }) {
  const amount = total.total + inWorkers;
  const share = h("span", { class: "faint share" }, formatShare(amount, split.total));
  return cell(
    "number workers",
    ...(inWorkers > 0 ? [formatAmount(amount, filter.metric), share] : []),
  );
}

/**
 * @param {Entry[]} entries
 * @param {string} sort
 */
function sortEntries(entries, sort) {
  const name = sort.replace(/^-/, "");
  const order = Object.hasOwn(ORDERS, name) ? ORDERS[name] : ORDERS.self;
  entries.sort((a, b) => order(a, b) || ORDERS.self(a, b));
  return name === sort ? entries : entries.reverse();
}

/**
 * @param {App} app
 * @param {string} order
 * @param {string} title
 * @param {string} kind
 */
function sortHeader(app, order, title, kind) {
  const { sort } = app.state;
  const isAscending = (sort === order) === (order === "name");
  const direction =
    [order, `-${order}`].includes(sort) && (isAscending ? "ascending" : "descending");
  const act = () => app.adjust({ sort: sort === order ? `-${order}` : order });
  const element = heading(kind, button({ "data-key": `sort ${order}` }, act, title));
  element.ariaSort = direction || null;
  return element;
}

/**
 * @param {App} app
 * @param {string} title
 * @param {Totals[]} neighbours
 * @param {Weights} weights
 */
function neighbourList(app, title, neighbours, weights) {
  const rows = neighbours.slice(0, NEIGHBOURS).map(({ code, total }) => {
    const amount = cell("number value", formatAmount(total.total, weights.filter.metric));
    return row(
      amount,
      functionCell(code, () => app.showFunction(code)),
    );
  });
  const list = rows.length > 0 ? table(rows) : note("None.");
  return h("section", { "aria-label": title }, h("h3", {}, title), list);
}

/**
 * @param {App} app
 * @param {Entry} entry
 */
function describeFunction(app, { code, total, inWorkers }) {
  const weights = app.report.weights(app.state);
  const { callers, callees } = findNeighbours(weights, code.key);
  return [
    h("h2", {}, code.name),
    h("div", { class: "faint" }, formatPlace(code)),
    h(
      "div",
      { class: "actions" },
      app.report.hasSource(code) && button({}, () => app.showSource(code), "Source"),
      button(
        {},
        () => app.go({ view: "flame", search: "", find: code.key, zoom: [] }),
        "Find in the flame graph",
      ),
    ),
    splitList(total, app.state.metric),
    inWorkers > 0 &&
      note(
        `The processes that it started took ${formatAmount(inWorkers, app.state.metric)} more. Its box in the flame graph includes them.`,
      ),
    neighbourList(app, "Callers", callers, weights),
    neighbourList(app, "Callees", callees, weights),
  ];
}

class FunctionsView {
  #app;
  #plot;
  #list = h("div", { class: "scroller functions" });
  #details = h("aside", { class: "scroller details", "aria-label": "Chosen function" });
  /** @type {Entry[]} */
  #entries = [];
  #chosenIndex = 0;
  #rowCount = PAGE_ROWS;
  /** @type {Code | undefined} */
  #revealed;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#plot = new CoresPlot(app, "strip");
    const panes = h("div", { class: "panes" }, this.#list, this.#details);
    this.element = h("div", { class: "column" }, this.#plot.element, panes);
    bindKeys(this.#list, { ArrowUp: () => this.#move(-1), ArrowDown: () => this.#move(1) });
  }

  /** @param {number} direction */
  #move(direction) {
    const entry = this.#entries[this.#chosenIndex + direction];
    if (entry) {
      this.#app.adjust({ function: entry.code.key });
      this.#list.querySelector(".chosen")?.querySelector("button")?.focus({ preventScroll: true });
    }
  }

  /** @param {Entry[]} entries */
  #table(entries) {
    const app = this.#app;
    const weights = app.report.weights(app.state);
    const isComparison = app.report.comparison(app.state) !== undefined;
    const hasWorkers = this.#entries.some(({ inWorkers }) => inWorkers > 0);
    const most = this.#entries.reduce((found, { self }) => Math.max(found, self.total), 0);
    const header = headRow(
      isComparison && [
        sortHeader(app, "change", "Δ self", "number value"),
        sortHeader(app, "totalChange", "Δ total", "number value"),
      ],
      amountHeadings(sortHeader(app, "self", "Self", "number value")),
      amountHeadings(sortHeader(app, "total", "Total", "number value")),
      hasWorkers && sortHeader(app, "withWorkers", "With workers", "number workers"),
      sortHeader(app, "name", "Function", "name"),
    );
    const rows = entries.map((entry) => {
      const element = row(
        isComparison &&
          [entry.change, entry.totalChange].map((change) => changeCell(change, app.state.metric)),
        amountCells(entry.self, weights, most),
        amountCells(entry.total, weights, weights.split.total),
        hasWorkers && withWorkersCell(entry, weights),
        functionCell(entry.code, () => app.go({ function: entry.code.key })),
      );
      const isChosen = entry === this.#entries[this.#chosenIndex];
      element.classList.toggle("chosen", isChosen);
      element.querySelector("button")?.setAttribute("tabindex", isChosen ? "0" : "-1");
      return element;
    });
    const element = table([header, ...rows]);
    element.classList.toggle("compared", isComparison);
    return element;
  }

  update() {
    const { state } = this.#app;
    const matching = listEntries(this.#app).filter(({ code }) => matchesSearch(code, state.search));
    this.#entries = sortEntries(matching, state.sort);
    this.#chosenIndex = Math.max(
      0,
      this.#entries.findIndex(({ code }) => code.key === state.function),
    );
    const chosen = this.#entries.at(this.#chosenIndex);
    const shown = this.#entries.filter((entry, i) => i < this.#rowCount || entry === chosen);
    const more = moreButton(this.#entries.length - shown.length, () => {
      this.#rowCount *= 2;
      this.#app.adjust({});
    });
    const { scrollTop } = this.#list;
    fill(this.#list, chosen ? [this.#table(shown), more] : note("No function matches."));
    fill(this.#details, chosen && describeFunction(this.#app, chosen));
    this.#plot.update();
    this.#list.scrollTop = scrollTop;
    const chosenRow = this.#list.querySelector(".chosen");
    if (chosenRow && chosen?.code !== this.#revealed) {
      reveal(this.#list, chosenRow);
    }
    this.#revealed = chosen?.code;
  }
}

/** @param {App} app */
export function createFunctionsView(app) {
  return new FunctionsView(app);
}
