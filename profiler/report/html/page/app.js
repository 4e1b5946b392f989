/* The report, what the reader has chosen of it, and the ways from one view to another. */
import { DEFAULT_STATE, readState, writeState } from "./state.js";

/** @import { Code } from "./data/profile.js" */
/** @import { Report } from "./data/report.js" */
/** @import { State } from "./state.js" */

export class App {
  #viewNames;
  #render;
  #defaults;

  /**
   * @param {Report} report
   * @param {string[]} viewNames
   * @param {() => void} render
   */
  constructor(report, viewNames, render) {
    const { metric, showsAllFrames, base } = report.payload;
    this.report = report;
    this.#viewNames = viewNames;
    this.#render = render;
    this.#defaults = {
      ...DEFAULT_STATE,
      view: base ? "flame" : DEFAULT_STATE.view,
      sort: base ? "change" : DEFAULT_STATE.sort,
      metric: report.metrics.includes(metric) ? metric : DEFAULT_STATE.metric,
      allFrames: showsAllFrames,
    };
    /** @type {State} */
    this.state = this.#defaults;
  }

  /** Takes the state from the URL, which may have been typed, or made for another report. */
  restore() {
    const state = readState(this.#defaults);
    /** @param {number[]} range */
    const checked = (range) => (range.length === 2 && range[0] < range[1] ? range : []);
    this.state = {
      ...state,
      view: this.#viewNames.includes(state.view) ? state.view : this.#defaults.view,
      metric: this.report.metrics.includes(state.metric) ? state.metric : this.#defaults.metric,
      range: checked(state.range),
      span: checked(state.span),
    };
    this.#render();
  }

  /**
   * A step that the browser's Back button undoes.
   * @param {Partial<State>} changes
   */
  go(changes) {
    this.#change(changes, true);
  }

  /**
   * A small change, such as a typed letter, which the Back button skips.
   * @param {Partial<State>} changes
   */
  adjust(changes) {
    this.#change(changes, false);
  }

  /**
   * @param {Partial<State>} changes
   * @param {boolean} isNewEntry
   */
  #change(changes, isNewEntry) {
    this.state = { ...this.state, ...changes };
    writeState(this.state, this.#defaults, isNewEntry);
    this.#render();
  }

  /** @param {Code} code */
  showFunction(code) {
    this.go({ view: "functions", function: code.key, search: "" });
  }

  /**
   * Native code has no source, and nor has code that only the base ran.
   * @param {Code} code
   */
  hasSource({ file }) {
    return (
      file !== undefined &&
      file.origin !== "native" &&
      this.report.profile.files[file.id - 1] === file
    );
  }

  /**
   * @param {Code} code
   * @param {number} line 0 for its hottest.
   */
  showSource(code, line = 0) {
    if (!code.file || !this.hasSource(code)) {
      this.showFunction(code);
      return;
    }
    const lines = this.report.lineTotals(this.report.weights(this.state)).get(code.file);
    const own = [...(lines?.values() ?? [])].filter((totals) => totals.code === code);
    const hottest = own.sort((a, b) => b.total.total - a.total.total)[0];
    this.go({ view: "source", file: code.file.id, line: line || hottest?.line || code.line });
  }
}
