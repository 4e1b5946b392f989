/* The predicted elapsed time against the number of workers, with its range and its doubts. */
import { AXIS_HEIGHT, ValueAxis } from "./axes.js";
import { Surface } from "./canvas.js";
import { card, h, note } from "./dom.js";
import { formatCount, formatTime, formatWholeRun } from "./format.js";
import { legend, swatch } from "./splits.js";
import { cell, headRow, heading, table } from "./table.js";
import { addTooltip } from "./tooltip.js";

/** @import { CurveData, Prediction } from "../data/payload.js" */
/** @import { Report } from "../data/report.js" */

/** @typedef {{name: string, title: string, points: Prediction[]}} Series Its name is a colour's. */

const TITLE = "Elapsed time by workers";
const LEFT_MARGIN = 64;
const RIGHT_MARGIN = 20;
const LINE_WIDTH = 2;
const POINT_RADIUS = 3;
const RING_RADIUS = 7;
const TEXT_GAP = 6;
const RANGE_OPACITY = 0.2;

/** @param {Prediction} prediction */
function formatPrediction({ elapsedUs, lowUs, highUs }) {
  return `${formatTime(elapsedUs)} (${formatTime(lowUs)} to ${formatTime(highUs)})`;
}

/**
 * Each doubt once, after the numbers of workers that it is about.
 * @param {CurveData} curve
 */
function listDoubts({ onRecordedCores, onMoreCores }) {
  const points = [...onRecordedCores, ...onMoreCores];
  return [...new Set(points.flatMap(({ doubts }) => doubts))].map((doubt) => {
    const doubted = points.filter(({ doubts }) => doubts.includes(doubt));
    const counts = doubted.map(({ workers }) => workers);
    const [least, most] = [Math.min(...counts), Math.max(...counts)];
    const workers = (least < most ? `${least} to ` : "") + formatCount(most, "worker", "workers");
    const cores = doubted.every((point) => onMoreCores.includes(point)) ? " and as many cores" : "";
    return h("li", {}, doubted.length < points.length && `With ${workers}${cores}: `, doubt);
  });
}

export class WorkerCurve {
  #curve;
  #recordedUs;
  #counts;
  /** @type {Series[]} */
  #series;
  #surface = new Surface((surface) => this.#paint(surface));

  /**
   * @param {Report} report
   * @param {CurveData} curve
   */
  constructor(report, curve) {
    const cores = report.payload.millicores / 1000;
    const recordedCores = cores > 0 ? formatCount(cores, "core", "cores") : "enough cores";
    this.#curve = curve;
    this.#recordedUs = report.profile.data.elapsedUs;
    this.#counts = curve.onRecordedCores.map(({ workers }) => workers);
    this.#series = [
      { name: "series-1", title: `On ${recordedCores}`, points: curve.onRecordedCores },
      { name: "series-2", title: "On as many cores as workers", points: curve.onMoreCores },
    ].filter(({ points }) => points.length > 0);
    const remark = h("span", { class: "faint" }, `predicted for ${formatWholeRun(report)}`);
    const tooLarge = "The profile is too large for a curve; --what-if=workers:N gives one point.";
    this.element = card(TITLE, remark, this.#counts.length > 0 ? this.#build() : note(tooLarge));
  }

  draw() {
    this.#surface.draw();
  }

  #build() {
    const plot = h("div", { class: "curve", role: "img", "aria-label": TITLE });
    plot.append(this.#surface.element);
    addTooltip(plot, ({ offsetX }) => this.#describe(offsetX));
    const head = headRow(
      heading("number value", "Workers"),
      this.#series.map(({ title }) => heading("prediction", title)),
    );
    const rows = this.#counts.map((count) => {
      const cells = this.#textsAt(count).map((text) => cell("prediction", text));
      return h("div", { class: "row", role: "row" }, cell("number value", String(count)), cells);
    });
    return [
      legend(this.#series),
      plot,
      h("ul", { class: "doubts" }, listDoubts(this.#curve)),
      h("details", {}, h("summary", {}, "Figures and ranges"), table([head, ...rows])),
    ];
  }

  /**
   * By series. Empty where one has no point.
   * @param {number} count Of workers.
   */
  #textsAt(count) {
    return this.#series.map(({ points }) => {
      const point = points.find(({ workers }) => workers === count);
      return point ? formatPrediction(point) : "";
    });
  }

  /**
   * Each doubling is equally wide.
   * @param {number} workers
   */
  #x(workers) {
    const [least, most] = [Math.min(...this.#counts), Math.max(...this.#counts)];
    const share = Math.log(workers / least) / Math.log(most / least);
    return LEFT_MARGIN + share * (this.#surface.width - LEFT_MARGIN - RIGHT_MARGIN);
  }

  /** @param {number} x */
  #describe(x) {
    /** @param {number} workers */
    const distance = (workers) => Math.abs(this.#x(workers) - x);
    const [count] = this.#counts.toSorted((a, b) => distance(a) - distance(b));
    const isRecorded = count === this.#curve.recordedWorkers;
    return [
      h("strong", {}, formatCount(count, "worker", "workers")),
      isRecorded && h("div", {}, `Recorded: ${formatTime(this.#recordedUs)}`),
      ...this.#textsAt(count).map((text, i) => {
        const { name, title } = this.#series[i];
        return text && h("div", {}, swatch(name), `${title}: ${text}`);
      }),
    ];
  }

  /** @param {Surface} surface */
  #paint(surface) {
    const { onRecordedCores, onMoreCores } = this.#curve;
    const highs = [...onRecordedCores, ...onMoreCores].map(({ highUs }) => highUs);
    const axis = new ValueAxis(surface, Math.max(this.#recordedUs, ...highs), 1);
    axis.draw(surface, formatTime);
    this.#paintCounts(surface, axis.bottom);
    if (onMoreCores.length > 0) {
      // It branches off where the workers begin to outnumber the cores.
      const shared = onRecordedCores.filter(({ workers }) => workers < onMoreCores[0].workers);
      // It is wider, so that it still shows where the other curve covers it.
      surface.context.lineWidth = 2 * LINE_WIDTH;
      this.#paintSeries(surface, axis, this.#series[1].name, [...shared.slice(-1), ...onMoreCores]);
    }
    surface.context.lineWidth = LINE_WIDTH;
    this.#paintSeries(surface, axis, this.#series[0].name, onRecordedCores);
    this.#paintRecorded(surface, axis);
  }

  /**
   * @param {Surface} surface
   * @param {number} bottom
   */
  #paintCounts(surface, bottom) {
    const y = bottom + AXIS_HEIGHT / 2 + 3;
    surface.fill("border", { x: 0, y: bottom, width: surface.width, height: 1 });
    let right = surface.write("Workers", "faint", { x: 0, y, room: LEFT_MARGIN });
    for (const count of this.#counts) {
      const x = this.#x(count) - surface.context.measureText(String(count)).width / 2;
      surface.fill("border", { x: this.#x(count), y: bottom, width: 1, height: 4 });
      if (x >= right + TEXT_GAP) {
        right = x + surface.write(String(count), "faint", { x, y, room: surface.width });
      }
    }
  }

  /**
   * @param {Surface} surface
   * @param {ValueAxis} axis
   * @param {string} color
   * @param {Prediction[]} points
   */
  #paintSeries(surface, axis, color, points) {
    const { context } = surface;
    const [range, line, dots] = [new Path2D(), new Path2D(), new Path2D()];
    for (const { workers, elapsedUs, highUs } of points) {
      const [x, y] = [this.#x(workers), axis.y(elapsedUs)];
      range.lineTo(x, axis.y(highUs));
      line.lineTo(x, y);
      dots.moveTo(x, y);
      dots.arc(x, y, POINT_RADIUS, 0, 2 * Math.PI);
    }
    for (const { workers, lowUs } of points.toReversed()) {
      range.lineTo(this.#x(workers), axis.y(lowUs));
    }
    context.fillStyle = context.strokeStyle = surface.color(color);
    context.globalAlpha = RANGE_OPACITY;
    context.fill(range);
    context.globalAlpha = 1;
    context.stroke(line);
    context.fill(dots);
  }

  /**
   * @param {Surface} surface
   * @param {ValueAxis} axis
   */
  #paintRecorded(surface, axis) {
    const { context } = surface;
    const [x, y] = [this.#x(this.#curve.recordedWorkers), axis.y(this.#recordedUs)];
    context.strokeStyle = surface.color("text");
    context.beginPath();
    context.arc(x, y, RING_RADIUS, 0, 2 * Math.PI);
    context.stroke();
    const text = `recorded, ${formatTime(this.#recordedUs)}`;
    surface.write(text, "text", {
      x: Math.min(x + RING_RADIUS, surface.width - context.measureText(text).width),
      y: Math.max(y - 2 * RING_RADIUS, RING_RADIUS),
      room: surface.width,
    });
  }
}
