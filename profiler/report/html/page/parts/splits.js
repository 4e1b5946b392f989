/* Shows the parts of an amount: as a bar, a legend or a list. */
import { PARTS } from "../data/measures.js";
import { h } from "./dom.js";
import { formatAmount, formatShare } from "./format.js";
import { addTooltip } from "./tooltip.js";

/** @import { Split } from "../data/measures.js" */

/** @param {Split} split */
export function presentParts(split) {
  const parts = PARTS.map((part, i) => ({ ...part, amount: split.parts[i] }));
  return parts.filter(({ amount }) => amount > 0);
}

/** @param {string} color The name of one in the style sheet. */
export function swatch(color) {
  return h("i", { class: "swatch", style: `background: var(--${color})` });
}

/** @param {{name: string, title: string}[]} entries Each has the colour of its name. */
export function legend(entries) {
  const items = entries.map(({ name, title }) => h("span", {}, swatch(name), title));
  return h("div", { class: "legend" }, items);
}

/** @param {Split} split */
export function splitLegend(split) {
  return legend(presentParts(split));
}

/**
 * @param {Split} split
 * @param {string} metric
 */
export function splitList(split, metric) {
  const cells = presentParts(split).flatMap(({ name, title, amount }) => [
    h("span", {}, swatch(name), title),
    h("span", { class: "number" }, formatAmount(amount, metric)),
    h("span", { class: "number faint" }, formatShare(amount, split.total)),
  ]);
  return h("div", { class: "split-list" }, cells);
}

/**
 * @param {Split} split
 * @param {number} most The amount that fills the bar.
 * @param {string} metric
 */
export function splitBar(split, most, metric) {
  const parts = presentParts(split);
  const pieces = parts.map(({ name, amount }) => {
    return h("i", { style: `width: ${(100 * amount) / most}%; background: var(--${name})` });
  });
  const words = parts.map(({ title, amount }) => `${title} ${formatShare(amount, split.total)}`);
  const bar = h("div", { class: "bar", role: "img", "aria-label": words.join(", ") }, pieces);
  addTooltip(bar, () => (parts.length > 0 ? [splitList(split, metric)] : undefined));
  return bar;
}
