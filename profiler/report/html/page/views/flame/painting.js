/* Draws one box of a flame graph. */
import { PARTS } from "../../data/measures.js";
import { formatAmount, formatChange } from "../../parts/format.js";

/** @import { Box } from "../../data/flame_tree.js" */
/** @import { Surface } from "../../parts/canvas.js" */
/** @import { Caption } from "./boxes.js" */

/** @typedef {{x: number, y: number, width: number, height: number}} Area */
/** @typedef {"owner" | "parts" | "change"} Coloring */

/**
 * @typedef {object} Style
 * @property {Box} box
 * @property {Caption} caption
 * @property {Coloring} coloring
 * @property {number} change Against the base, or 0 if that is noise.
 * @property {string} metric
 * @property {boolean} isFaded
 */

const PADDING = 5;
const LEAST_TEXT_WIDTH = 24;
const LEAST_DETAIL_WIDTH = 56;
const SPLIT_HEIGHT = 3;
const PARTS_OPACITY = 0.6;
const FADED_OPACITY = 0.3;
const LEAST_CHANGE_OPACITY = 0.25;
const SHADES = 5;
const SHADE_STEP = 0.06;

/** @type {Record<"owner" | "change", {name: string, title: string}[]>} */
export const FLAME_LEGENDS = {
  owner: [
    { name: "process-frame", title: "Process" },
    { name: "user-frame", title: "Your code" },
    { name: "package-frame", title: "Package" },
    { name: "stdlib-frame", title: "Standard library" },
    { name: "native-frame", title: "Native code" },
  ],
  change: [
    { name: "grew-frame", title: "More than the base" },
    { name: "shrank-frame", title: "Less" },
    { name: "plumbing-frame", title: "No clear change" },
  ],
};

/**
 * @param {Surface} surface
 * @param {Box} box
 * @param {Area} area
 */
function fillParts(surface, { split }, area) {
  let { x } = area;
  split.parts.forEach((amount, part) => {
    if (amount > 0) {
      const width = (area.width * amount) / split.total;
      surface.fill(PARTS[part].name, { ...area, x, width });
      x += width;
    }
  });
}

/**
 * @param {Surface} surface
 * @param {Area} area
 * @param {Style} style
 */
function fillBox(surface, area, { box, caption, coloring, change }) {
  const { context } = surface;
  const opacity = context.globalAlpha;
  if (coloring === "change") {
    surface.fill("plumbing-frame", area);
    // Twice as much, or half as much, gets the full colour.
    const strength = Math.min(1, Math.abs(change) / Math.min(box.split.total, box.base));
    context.globalAlpha *= change !== 0 ? Math.max(strength, LEAST_CHANGE_OPACITY) : 0;
    surface.fill(change > 0 ? "grew-frame" : "shrank-frame", area);
  } else if (coloring === "parts") {
    context.globalAlpha *= PARTS_OPACITY;
    fillParts(surface, box, area);
  } else {
    context.globalAlpha *= 1 - (Math.max(box.step, 0) % SHADES) * SHADE_STEP;
    surface.fill(caption.kind, area);
    context.globalAlpha = opacity;
    if (area.width >= LEAST_TEXT_WIDTH) {
      fillParts(surface, box, {
        ...area,
        y: area.y + area.height - SPLIT_HEIGHT,
        height: SPLIT_HEIGHT,
      });
    }
  }
  context.globalAlpha = opacity;
}

/**
 * @param {Surface} surface
 * @param {Area} area
 * @param {Style} style
 */
export function paintBox(surface, area, style) {
  const { box, caption, coloring, change, metric } = style;
  const { context } = surface;
  context.globalAlpha = style.isFaded ? FADED_OPACITY : 1;
  fillBox(surface, area, style);
  if (area.width >= LEAST_TEXT_WIDTH) {
    const isInverse = !style.isFaded && coloring === "owner" && caption.kind === "process-frame";
    const color = isInverse ? "process-text" : "text";
    const y = area.y + area.height / 2 + 0.5;
    const end = area.x + area.width - PADDING;
    let x = area.x + PADDING;
    context.globalAlpha = style.isFaded ? 2 * FADED_OPACITY : 1;
    x += surface.write(caption.name, color, { x, y, room: end - x }) + 2 * PADDING;
    context.globalAlpha *= 0.7;
    const amount =
      change !== 0 ? formatChange(change, metric) : formatAmount(box.split.total, metric);
    for (const detail of [amount, caption.place]) {
      if (end - x >= LEAST_DETAIL_WIDTH) {
        x += surface.write(detail, color, { x, y, room: end - x }) + 2 * PADDING;
      }
    }
  }
  context.globalAlpha = 1;
}
