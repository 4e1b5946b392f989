/* How many cores were busy over time, and with what. */
import { PARTS } from "../data/measures.js";
import { TimeBins, sumSeries } from "../data/time_bins.js";
import { ValueAxis, drawTimeAxis } from "./axes.js";
import { Surface } from "./canvas.js";
import { h } from "./dom.js";
import { formatCount, formatRunTime } from "./format.js";
import { swatch } from "./splits.js";
import { TimeArea } from "./time_area.js";
import { addTooltip } from "./tooltip.js";

/** @import { App } from "../app.js" */

const COLUMN_WIDTH = 4;
const MILLICORES_PER_CORE = 1000;
/** Beyond this many times the busy cores, showing the available ones would flatten the plot. */
const MOST_UNUSED = 4;
/** A column this little above a whole number of cores gets no taller scale. */
const OVERSHOOT = 1.15;

/** @param {TimeBins} bins */
export function coloredSeries(bins) {
  const series = bins.series.map((values, part) => ({
    ...PARTS[part],
    color: PARTS[part].name,
    values,
  }));
  return series.filter(({ values }) => values.some((value) => value > 0));
}

export class CoresPlot {
  #app;
  #surface = new Surface((surface) => this.#paint(surface));
  #area;
  #isTall;
  #bins;
  #binsKey = "";

  /**
   * @param {App} app
   * @param {"tall" | "strip"} size
   */
  constructor(app, size) {
    this.#app = app;
    this.#bins = new TimeBins(app.report.profile, undefined, [0, 1], 0);
    this.#isTall = size === "tall";
    this.#area = new TimeArea(app, "Busy cores over time", this.#surface.element);
    this.element = this.#area.element;
    this.element.classList.add(size);
    addTooltip(this.element, (event) => this.#describe(this.#area.timeAt(event.clientX)));
  }

  update(span = this.#app.report.profile.span) {
    this.#area.update(span);
    this.#surface.draw();
  }

  /** 0 if that is unknown. */
  #usableCores() {
    return this.#app.report.payload.millicores / MILLICORES_PER_CORE;
  }

  /** @param {number} count */
  #fillBins(count) {
    const { report, state } = this.#app;
    const key = JSON.stringify([state.process, state.label, this.#area.span, count]);
    if (key !== this.#binsKey) {
      const { processes, labels } = report.filter(state);
      this.#binsKey = key;
      this.#bins = new TimeBins(report.profile, labels, this.#area.span, count);
      for (const process of processes) {
        process.threads.forEach((thread) => this.#bins.addThread(thread, false));
        this.#bins.addRest(process);
      }
      this.#bins.limit(this.#usableCores() || Infinity);
    }
  }

  /** @param {Surface} surface */
  #paint(surface) {
    this.#fillBins(Math.ceil(surface.width / COLUMN_WIDTH));
    const highest = Math.max(...sumSeries(this.#bins.series, this.#bins.count));
    const usable = this.#usableCores();
    const showsUsable = this.#isTall && usable > 0 && usable <= MOST_UNUSED * Math.max(highest, 1);
    const top = Math.max(highest / OVERSHOOT, Math.floor(highest) - 1, showsUsable ? usable : 0);
    const axis = new ValueAxis(surface, top, 1);
    const room = { ...axis, height: axis.bottom, most: (axis.most * axis.bottom) / axis.height };
    surface.stack(coloredSeries(this.#bins), room);
    axis.draw(surface, (cores) => formatCount(cores, "core", "cores"));
    if (showsUsable) {
      axis.mark(surface, usable, `${usable} available`);
    }
    drawTimeAxis(surface, this.#area.span);
  }

  /** @param {number} timeUs */
  #describe(timeUs) {
    const { startUs, binUs, count } = this.#bins;
    const bin = Math.min(Math.floor((timeUs - startUs) / binUs), count - 1);
    const series = coloredSeries(this.#bins).filter(({ values }) => values[bin] > 0);
    const cores = series.reduce((sum, { values }) => sum + values[bin], 0);
    const cells = series.flatMap(({ color, title, values }) => [
      h("span", {}, swatch(color), title),
      h("span", { class: "number" }, values[bin].toFixed(2)),
      h("span"),
    ]);
    return [
      h("strong", {}, `${cores.toFixed(1)} cores busy at ${formatRunTime(timeUs, binUs)}`),
      h("div", { class: "split-list" }, cells),
    ];
  }
}
