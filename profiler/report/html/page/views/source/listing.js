/* The lines of one file, with what each took. Long stretches that took nothing are folded. */
import { button, h, link } from "../../parts/dom.js";
import { formatAmount, formatCount } from "../../parts/format.js";
import { splitBar } from "../../parts/splits.js";
import { cell, changeCell, headRow, heading, table } from "../../parts/table.js";
import { findOpenQuotes, highlight } from "./syntax.js";

/** @import { App } from "../../app.js" */
/** @import { LineTotals } from "../../data/code_totals.js" */
/** @import { LineChange } from "../../data/comparison.js" */
/** @import { SourceFile } from "../../data/profile.js" */

/**
 * @typedef {object} Column An amount and its bar.
 * @property {string} title
 * @property {string} metric
 * @property {"self" | "total"} field
 * @property {Map<number, LineTotals>} lines
 * @property {number} most
 */

const CONTEXT_LINES = 12;
const LEAST_FOLDED_LINES = 20;
const MOST_CALLEES = 3;
/** The remarks on a longer line stand under it. */
const MOST_SHORT_LINE = 60;
/** These get a column beside that of the chosen metric. */
const SIDE_COLUMNS = { await: "Await", peak: "At peak" };

/**
 * @param {App} app
 * @param {SourceFile} file
 * @param {string} metric
 * @returns {Map<number, LineTotals>}
 */
function linesOf({ report, state }, file, metric) {
  const isRecorded = report.metrics.includes(metric);
  return (
    (isRecorded && report.lineTotals(report.weights({ ...state, metric })).get(file)) || new Map()
  );
}

/**
 * @param {App} app
 * @param {SourceFile} file
 */
function listColumns(app, file) {
  const chosen = app.state.metric;
  /** @type {(title: string, metric: string, field: Column["field"]) => Column} */
  const column = (title, metric, field) => {
    const lines = linesOf(app, file, metric);
    const most = [...lines.values()].reduce((found, line) => Math.max(found, line[field].total), 0);
    return { title, metric, field, lines, most };
  };
  const sides = Object.entries(
    chosen === "cpu" || chosen === "wall" ? SIDE_COLUMNS : { cpu: "CPU", ...SIDE_COLUMNS },
  )
    .filter(([metric]) => metric !== chosen)
    .map(([metric, title]) => column(title, metric, "self"));
  return [
    column("Self", chosen, "self"),
    column("Total", chosen, "total"),
    ...sides.filter(({ most }) => most > 0),
  ];
}

/**
 * Splits sorted line numbers where one is missing, or where `isShown` changes.
 * @param {number[]} numbers
 * @param {(line: number) => boolean} isShown
 */
function splitIntoStretches(numbers, isShown) {
  /** @type {number[][]} */
  const stretches = [];
  numbers.forEach((line, i) => {
    if (i === 0 || numbers[i - 1] !== line - 1 || isShown(line) !== isShown(line - 1)) {
      stretches.push([]);
    }
    stretches[stretches.length - 1].push(line);
  });
  return stretches;
}

export class Listing {
  #app;
  #file;
  #columns;
  #leaks;
  #openQuotes;
  #unfolded;
  #changes;

  /**
   * @param {App} app
   * @param {SourceFile} file
   * @param {Set<number>} unfolded Lines that have been in view, and stay so. It adds to them.
   * @param {LineChange[] | undefined} changes Those in the file, if it is compared.
   */
  constructor(app, file, unfolded, changes) {
    this.#unfolded = unfolded;
    this.#changes = changes;
    this.#app = app;
    this.#file = file;
    this.#columns = listColumns(app, file);
    this.#leaks = linesOf(app, file, "leak");
    this.#openQuotes = findOpenQuotes(file.lines);
    const changed = (changes ?? []).toSorted((a, b) => b.self - a.self);
    const lines = [
      ...this.#columns.flatMap((column) => [...column.lines.keys()]),
      ...changed.map(({ line }) => line),
    ];
    /** The lines that took something, or that changed, in order. */
    this.measured = [...new Set(lines)].sort((a, b) => a - b);
    const [own] = [...this.#columns[0].lines.values()].sort((a, b) => b.self.total - a.self.total);
    this.chosenLine = (app.state.file === file.id && app.state.line) || (changed[0] ?? own)?.line;
  }

  render() {
    for (const line of [...this.measured, this.chosenLine ?? 1]) {
      for (let distance = -CONTEXT_LINES; distance <= CONTEXT_LINES; distance++) {
        this.#unfolded.add(line + distance);
      }
    }
    const numbers = [...new Set([...this.#file.lines.keys(), ...this.measured])].sort(
      (a, b) => a - b,
    );
    let next = Math.min(1, numbers[0]);
    /** @param {number} line */
    const isShown = (line) => this.#unfolded.has(line);
    const rows = splitIntoStretches(numbers, isShown).flatMap((stretch) => {
      const gap = stretch[0] > next ? [h("div", { class: "gap" }, "⋯")] : [];
      next = stretch[stretch.length - 1] + 1;
      const isFolded = !isShown(stretch[0]) && stretch.length >= LEAST_FOLDED_LINES;
      return [...gap, ...(isFolded ? [this.#fold(stretch)] : this.#rows(stretch))];
    });
    const titles = [
      ...this.#columns.map(({ title }) => heading("amount number", title)),
      ...(this.#changes ? ["Δ self", "Δ total"] : []).map((title) =>
        heading("value number", title),
      ),
    ];
    const header = headRow(
      h("div", { class: "amounts" }, titles),
      heading("path", this.#file.path),
    );
    return table([header, ...rows]);
  }

  /** @param {number[]} stretch */
  #fold(stretch) {
    const text = `Show ${formatCount(stretch.length, "line", "lines")}`;
    const unfold = () => {
      stretch.forEach((line) => this.#unfolded.add(line));
      this.#rows(stretch).forEach((added) => element.before(added));
      element.remove();
    };
    const element = button({ class: "gap" }, unfold, text);
    return element;
  }

  /** @param {number} line */
  #remarks(line) {
    const callees = [...(this.#columns[0].lines.get(line)?.callees ?? [])].sort(
      ([, a], [, b]) => b - a,
    );
    const leak = this.#leaks.get(line)?.self.total ?? 0;
    const waits = this.#app.report.lineWaits(this.#app.state, this.#file, line);
    return [
      leak > 0 && h("span", { class: "badge" }, `likely leak: ${formatAmount(leak, "leak")}`),
      ...callees
        .slice(0, MOST_CALLEES)
        .map(([code]) => link(`→ ${code.name}`, () => this.#app.showSource(code))),
      waits && h("span", { class: "waited" }, waits),
    ];
  }

  /**
   * @param {number | undefined} line
   * @param {LineChange | undefined} change
   */
  #amounts(line, change) {
    const splits = this.#columns.map(({ field, lines }) => lines.get(line ?? -1)?.[field]);
    const cells = this.#columns.map(({ metric, most }, i) => {
      const split = splits[i];
      return split && split.total > 0
        ? cell(
            "amount",
            h("span", { class: "number" }, formatAmount(split.total, metric)),
            splitBar(split, most, metric),
          )
        : cell("amount");
    });
    const changes = (this.#changes ? [change?.self, change?.total] : []).map((amount) => {
      return changeCell(amount ?? 0, this.#app.state.metric);
    });
    const isEmpty = !change && splits.every((split) => !split?.total);
    return h("div", { class: isEmpty ? "amounts empty" : "amounts" }, cells, changes);
  }

  /**
   * A line that only the base has stands before the one that is now in its place.
   * @param {number[]} stretch
   */
  #rows(stretch) {
    return stretch.flatMap((line) => {
      const changes = this.#changes?.filter((change) => change.line === line) ?? [];
      const gone = changes
        .filter(({ goneText }) => goneText !== undefined)
        .map((change) => {
          const code = cell(
            "code",
            h("del", { title: "Only in the base" }, h("code", {}, change.goneText)),
          );
          return h(
            "div",
            { class: "row", role: "row" },
            this.#amounts(undefined, change),
            cell("line-number"),
            code,
          );
        });
      return [
        ...gone,
        this.#row(
          line,
          changes.find(({ goneText }) => goneText === undefined),
        ),
      ];
    });
  }

  /**
   * @param {number} line
   * @param {LineChange | undefined} change
   */
  #row(line, change) {
    const text = this.#file.lines.get(line);
    const code =
      text !== undefined
        ? h(
            "code",
            { class: text.length > MOST_SHORT_LINE && "long" },
            highlight(text, this.#openQuotes[line]),
          )
        : h(
            "i",
            { class: "faint" },
            line > 0 ? "The source was not recorded." : "At no known line.",
          );
    const choose = () => this.#app.adjust({ file: this.#file.id, line });
    const attributes = {
      class: line === this.chosenLine ? "row chosen" : "row",
      role: "row",
      "data-line": String(line),
    };
    const number = cell("number line-number", line > 0 && String(line));
    number.addEventListener("click", choose);
    return h(
      "div",
      attributes,
      this.#amounts(line, change),
      number,
      cell("code", code, ...this.#remarks(line)),
    );
  }
}
