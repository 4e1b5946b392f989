/* The scales of a plot over time. */
import { roundStep } from "./canvas.js";
import { formatRunTime } from "./format.js";

/** @import { Surface } from "./canvas.js" */

export const AXIS_HEIGHT = 20;
const TICK_DISTANCE = 60;
const GRID_DISTANCE = 30;
const TEXT_GAP = 4;
const DASH_WIDTH = 4;
const TOP_MARGIN = 16;

/**
 * Along the bottom.
 * @param {Surface} surface
 * @param {number[]} span
 */
export function drawTimeAxis(surface, [startUs, endUs]) {
  const { width, height } = surface;
  const stepUs = Math.max(1, roundStep(((endUs - startUs) * TICK_DISTANCE) / width));
  const y = height - AXIS_HEIGHT;
  surface.fill("border", { x: 0, y, width, height: 1 });
  const first = Math.ceil(startUs / stepUs);
  for (let i = 0; i <= width / TICK_DISTANCE; i++) {
    const timeUs = (first + i) * stepUs;
    const x = ((timeUs - startUs) / (endUs - startUs)) * width;
    if (x < width - TICK_DISTANCE / 2) {
      surface.fill("border", { x, y, width: 1, height: AXIS_HEIGHT / 2 });
      const place = { x: x + TEXT_GAP, y: y + AXIS_HEIGHT / 2 + 1, room: TICK_DISTANCE };
      surface.write(formatRunTime(timeUs, stepUs), "faint", place);
    }
  }
}

/** The scale up the side, from 0 to a round value. */
export class ValueAxis {
  /**
   * @param {Surface} surface
   * @param {number} highest
   * @param {number} leastStep
   */
  constructor(surface, highest, leastStep) {
    this.bottom = surface.height - AXIS_HEIGHT;
    this.height = this.bottom - TOP_MARGIN;
    const lineCount = Math.max(1, Math.floor(this.height / GRID_DISTANCE));
    this.step = roundStep(Math.max(highest / lineCount, leastStep));
    this.most = Math.max(1, Math.ceil(highest / this.step)) * this.step;
  }

  /** @param {number} value */
  y(value) {
    return this.bottom - (value / this.most) * this.height;
  }

  /**
   * @param {Surface} surface
   * @param {(value: number) => string} format
   */
  draw(surface, format) {
    for (let value = this.step; value <= this.most; value += this.step) {
      surface.fill("grid", { x: 0, y: this.y(value), width: surface.width, height: 1 });
      this.#label(surface, value, format(value), TEXT_GAP);
    }
  }

  /**
   * A dashed line, named at its right end.
   * @param {Surface} surface
   * @param {number} value
   * @param {string} text
   */
  mark(surface, value, text) {
    for (let x = 0; x < surface.width; x += 2 * DASH_WIDTH) {
      surface.fill("faint", { x, y: this.y(value), width: DASH_WIDTH, height: 1 });
    }
    this.#label(
      surface,
      value,
      text,
      surface.width - surface.context.measureText(text).width - TEXT_GAP,
    );
  }

  /**
   * @param {Surface} surface
   * @param {number} value
   * @param {string} text
   * @param {number} x
   */
  #label(surface, value, text, x) {
    const { context } = surface;
    const y = this.y(value) - TOP_MARGIN / 2 + 1;
    context.strokeStyle = surface.color("surface");
    context.lineWidth = 3;
    context.lineJoin = "round";
    context.strokeText(text, x, y);
    surface.write(text, "faint", { x, y, room: surface.width });
  }
}
