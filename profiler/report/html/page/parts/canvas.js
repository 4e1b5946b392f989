/* A canvas that fills its place at the screen's resolution, in the style sheet's colours. */
import { findOrAdd } from "../data/measures.js";
import { h } from "./dom.js";

export class Surface {
  element = h("canvas");
  context = /** @type {CanvasRenderingContext2D} */ (this.element.getContext("2d"));
  width = 0;
  height = 0;
  /** @type {Map<string, string>} */
  #colors = new Map();
  #paint;

  /** @param {(surface: Surface) => void} paint Draws in CSS pixels. */
  constructor(paint) {
    this.#paint = paint;
    new ResizeObserver(() => {
      if (this.element.clientWidth !== this.width || this.element.clientHeight !== this.height) {
        this.draw();
      }
    }).observe(this.element);
  }

  draw() {
    const { element, context } = this;
    this.width = element.clientWidth;
    this.height = element.clientHeight;
    if (this.width > 0 && this.height > 0) {
      this.#colors.clear();
      element.width = Math.round(this.width * devicePixelRatio);
      element.height = Math.round(this.height * devicePixelRatio);
      context.scale(devicePixelRatio, devicePixelRatio);
      const { fontSize, fontFamily } = getComputedStyle(element);
      context.font = `${fontSize} ${fontFamily}`;
      context.textBaseline = "middle";
      this.#paint(this);
    }
  }

  /** @param {string} name */
  color(name) {
    return findOrAdd(this.#colors, name, () => {
      this.element.style.color = `var(--${name})`;
      return getComputedStyle(this.element).color;
    });
  }

  /**
   * Snapped to the screen's pixels, so that neighbours leave no seam.
   * @param {string} color
   * @param {{x: number, y: number, width: number, height: number}} area
   */
  fill(color, { x, y, width, height }) {
    const [left, top] = [snap(x), snap(y)];
    this.context.fillStyle = this.color(color);
    this.context.fillRect(left, top, snap(x + width) - left, snap(y + height) - top);
  }

  /**
   * Columns across the whole width, with each series on top of the one before.
   * @param {{color: string, values: Float64Array}[]} series
   * @param {{bottom: number, height: number, most: number}} scale
   */
  stack(series, { bottom, height, most }) {
    const count = series[0]?.values.length ?? 0;
    const levels = new Float64Array(count);
    /** @param {number} level */
    const toY = (level) => snap(bottom - Math.min(level / most, 1) * height);
    for (const { color, values } of series) {
      this.context.fillStyle = this.color(color);
      let [start, low, high] = [0, 0, 0];
      for (let i = 0; i <= count; i++) {
        const nextLow = i < count ? toY(levels[i]) : -1;
        const nextHigh = i < count ? toY((levels[i] += values[i])) : -1;
        if (nextLow !== low || nextHigh !== high) {
          const left = snap((start * this.width) / count);
          if (low > high) {
            this.context.fillRect(left, high, snap((i * this.width) / count) - left, low - high);
          }
          [start, low, high] = [i, nextLow, nextHigh];
        }
      }
    }
  }

  /**
   * Cut short with an ellipsis if it is wider than `room`.
   * @param {string} text
   * @param {string} color
   * @param {{x: number, y: number, room: number}} place
   * @returns {number} Its width.
   */
  write(text, color, { x, y, room }) {
    const { context } = this;
    let shown = text;
    let { width } = context.measureText(shown);
    for (let length = text.length; width > room && length > 0;) {
      length = Math.min(length - 1, Math.floor((length * room) / width));
      shown = length > 1 ? `${text.slice(0, length)}…` : "";
      width = context.measureText(shown).width;
    }
    context.fillStyle = this.color(color);
    context.fillText(shown, x, y);
    return width;
  }
}

/** @param {number} position */
function snap(position) {
  return Math.round(position * devicePixelRatio) / devicePixelRatio;
}

/**
 * The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
