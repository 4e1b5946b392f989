/* The report, what the reader has chosen of it, and the ways from one view to another. */
import { fitState } from "./fitting.js";
import { DEFAULT_STATE, readState, writeState } from "./state.js";

/** @import { Code } from "./data/profile.js" */
/** @import { Report } from "./data/report.js" */
/** @import { State } from "./state.js" */

/** Browsers limit how often the URL may change. */
const URL_DELAY_MS = 200;
/** The timeline shows this share of a time that it is opened at, before and after it. */
const SPAN_MARGIN = 0.25;

export class App {
  #viewNames;
  #render;
  #defaults;
  #urlTimer = 0;
  /** @type {string[]} What the URL asked for that this report lacks. */
  misfits = [];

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

  /** Takes the state from the URL. */
  restore() {
    clearTimeout(this.#urlTimer);
    this.#urlTimer = 0;
    const fitted = fitState(
      this.report,
      this.#viewNames,
      readState(this.#defaults),
      this.#defaults,
    );
    this.state = fitted.state;
    this.misfits = fitted.misfits;
    this.#render();
  }

  /**
   * A step that the browser's Back button undoes.
   * @param {Partial<State>} changes
   */
  go(changes) {
    if (this.#urlTimer !== 0) {
      this.#writeUrl(false);
    }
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
   * A change that the page already shows, such as scrolling.
   * @param {Partial<State>} changes
   */
  remember(changes) {
    this.state = { ...this.state, ...changes };
    this.#urlTimer ||= setTimeout(() => this.#writeUrl(false), URL_DELAY_MS);
  }

  /**
   * @param {Partial<State>} changes
   * @param {boolean} isNewEntry
   */
  #change(changes, isNewEntry) {
    this.state = { ...this.state, ...changes };
    this.misfits = [];
    this.#writeUrl(isNewEntry);
    this.#render();
  }

  /** @param {boolean} isNewEntry */
  #writeUrl(isNewEntry) {
    clearTimeout(this.#urlTimer);
    this.#urlTimer = 0;
    writeState(this.state, this.#defaults, isNewEntry);
  }

  /** @param {Code} code */
  showFunction(code) {
    this.go({ view: "functions", function: code.key, search: "" });
  }

  /**
   * @param {Code} code
   * @param {number} line 0 for its hottest.
   * @param {Partial<State>} changes Others that belong to the same step.
   */
  showSource(code, line = 0, changes = {}) {
    if (!code.file || !this.report.hasSource(code)) {
      this.go({ ...changes, view: "functions", function: code.key, search: "" });
      return;
    }
    const weights = this.report.weights({ ...this.state, ...changes });
    const lines = this.report.lineTotals(weights).get(code.file);
    const own = [...(lines?.values() ?? [])].filter((totals) => totals.code === code);
    const hottest = own.sort((a, b) => b.total.total - a.total.total)[0];
    const chosen = line || hottest?.line || code.line;
    this.go({ ...changes, view: "source", file: code.file.id, line: chosen });
  }

  /**
   * @param {string} process As the state has it.
   * @param {number[]} range
   */
  showTimeline(process, range = []) {
    const [firstUs, lastUs] = this.report.profile.span;
    const marginUs = Math.round((range[1] - range[0]) * SPAN_MARGIN);
    const span = [Math.max(firstUs, range[0] - marginUs), Math.min(lastUs, range[1] + marginUs)];
    const isZoomed = span[0] > firstUs || span[1] < lastUs;
    const cleared = { label: "", hideIdle: false, onlyPath: false, scroll: 0, zoom: [] };
    this.go({ ...cleared, view: "timeline", process, range, span: isZoomed ? span : [] });
  }
}
