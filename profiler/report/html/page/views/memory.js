/* Resident memory over time, by process, and the lines that held it. */
import { findChosenTimes, listPresentProcesses } from "../data/figures.js";
import { sumSeries } from "../data/time_bins.js";
import { ValueAxis, drawTimeAxis } from "../parts/axes.js";
import { Surface } from "../parts/canvas.js";
import { button, card, fill, h, keepEnd, link, note } from "../parts/dom.js";
import { formatBytes, formatMetric, formatProcess, formatRunTime } from "../parts/format.js";
import { legend, splitLegend, swatch } from "../parts/splits.js";
import { cell, hottestLines, row, table } from "../parts/table.js";
import { TimeArea } from "../parts/time_area.js";
import { addTooltip } from "../parts/tooltip.js";

/** @import { App } from "../app.js" */
/** @import { Process } from "../data/profile.js" */

/** @typedef {{process: Process, peak: number, color: string}} Curve */

const ROWS = 8;
/** The style sheet has this many colours of series. */
const COLORED_CURVES = 8;
const MOST_CURVES = 200;
const LEAST_STEP_BYTES = 1e6;
const LINE_METRICS = ["peak", "leak", "live", "allocated"];
const RUN_TITLE = "Whole run, with each shared page once";

class MemoryView {
  #app;
  #area;
  /** @type {Curve[]} */
  #curves = [];
  #surface = new Surface((surface) => this.#paint(surface));
  #cards = h("div", { class: "cards" });

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#area = new TimeArea(app, "Resident memory over time", this.#surface.element);
    this.#area.element.classList.add("tall", "memory");
    addTooltip(this.#area.element, (event) => this.#describe(this.#area.timeAt(event.clientX)));
    const plot = card(
      "Resident memory",
      legend([{ name: "run-memory", title: RUN_TITLE }]),
      this.#area.element,
    );
    this.element = h("div", { class: "scroller" }, h("div", { class: "page" }, plot, this.#cards));
  }

  update() {
    const { report, state } = this.#app;
    const times = findChosenTimes(report, state);
    this.#curves = listPresentProcesses(report, state)
      .map((process) => ({ process, peak: process.memory.peakIn(times).bytes }))
      .filter(({ peak }) => peak > 0)
      .sort((a, b) => b.peak - a.peak)
      .map((one, i) => ({ ...one, color: i < COLORED_CURVES ? `series-${i + 1}` : "border" }));
    const metrics = LINE_METRICS.filter((metric) => report.metrics.includes(metric));
    fill(
      this.#cards,
      card(
        "Processes",
        h("span", { class: "faint" }, "peak resident memory"),
        this.#processTable(),
      ),
      metrics.map((metric) => this.#linesCard(metric)),
      metrics.length === 0 &&
        card(
          "Lines",
          undefined,
          note(
            `${report.base ? "Record both runs" : "Run"} with --prof-memory to see which lines held the memory.`,
          ),
        ),
    );
    this.#area.update(report.profile.span);
    this.#surface.draw();
  }

  #processTable() {
    const listed = this.#curves.filter(
      ({ process }, i) => i < COLORED_CURVES || process.diedUnexpectedly,
    );
    const rows = listed.map(({ process, peak, color }) => {
      const name = link(
        formatProcess(process),
        () => this.#app.go({ process: String(process.id), zoom: [] }),
        keepEnd,
      );
      const death = h(
        "span",
        { class: process.diedUnexpectedly ? "grew" : "faint" },
        process.death,
      );
      return row(cell("number value", formatBytes(peak)), cell("name", swatch(color), name, death));
    });
    const hiddenCount = this.#curves.length - rows.length;
    return [table(rows), hiddenCount > 0 && note(`And ${hiddenCount} with less.`)];
  }

  /** @param {string} metric */
  #linesCard(metric) {
    const app = this.#app;
    const weights = app.report.weights({ ...app.state, metric });
    const open = button({}, () => app.go({ view: "flame", metric, zoom: [] }), "Flame graph");
    const remark = h("div", { class: "actions" }, splitLegend(weights.split), open);
    return card(formatMetric(weights.filter), remark, hottestLines(app, weights, ROWS));
  }

  /** @param {Surface} surface */
  #paint(surface) {
    const { context, width } = surface;
    const { span, runs } = this.#app.report.profile;
    const total = sumSeries(
      runs.map(({ memory }) => memory.columns(span, width)),
      width,
    );
    const curves = this.#curves.slice(0, MOST_CURVES).map(({ process, color }) => {
      return { color, values: process.memory.columns(span, width) };
    });
    const highest = Math.max(...total, ...curves.map(({ values }) => Math.max(...values)));
    const axis = new ValueAxis(surface, highest, LEAST_STEP_BYTES);
    surface.stack([{ color: "run-memory", values: total }], axis);
    context.lineWidth = 1.5;
    for (const { color, values } of curves.reverse()) {
      context.beginPath();
      values.forEach((bytes, x) => {
        if (bytes > 0) {
          context[values[x - 1] > 0 ? "lineTo" : "moveTo"](x, axis.y(bytes));
        }
      });
      context.strokeStyle = surface.color(color);
      context.stroke();
    }
    axis.draw(surface, formatBytes);
    drawTimeAxis(surface, this.#area.span);
  }

  /** @param {number} timeUs */
  #describe(timeUs) {
    const { span, runs } = this.#app.report.profile;
    const total = runs.reduce((sum, { memory }) => sum + memory.at(timeUs), 0);
    const cells = this.#curves
      .map((curve) => ({ ...curve, bytes: curve.process.memory.at(timeUs) }))
      .filter(({ bytes }) => bytes > 0)
      .sort((a, b) => b.bytes - a.bytes)
      .slice(0, ROWS)
      .flatMap(({ process, color, bytes }) => [
        h("span", {}, swatch(color), formatProcess(process)),
        h("span", { class: "number" }, formatBytes(bytes)),
        h("span"),
      ]);
    const when = formatRunTime(timeUs, (span[1] - span[0]) / this.#surface.width);
    return [
      h("strong", {}, `${formatBytes(total)} at ${when}`),
      h("div", { class: "split-list" }, cells),
    ];
  }
}

/** @param {App} app */
export function createMemoryView(app) {
  return new MemoryView(app);
}
