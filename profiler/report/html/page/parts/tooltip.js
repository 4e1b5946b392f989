/* The one box that follows the pointer. */
import { fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */

const GAP = 14;
const tooltip = h("div", { class: "tooltip", role: "tooltip" });

export function hideTooltip() {
  tooltip.remove();
}

/**
 * @param {HTMLElement} element
 * @param {(event: PointerEvent) => Child[] | undefined} describe
 */
export function addTooltip(element, describe) {
  element.addEventListener("pointerleave", hideTooltip);
  element.addEventListener("pointermove", (event) => {
    const content = event.buttons === 0 ? describe(event) : undefined;
    if (!content) {
      hideTooltip();
      return;
    }
    fill(tooltip, content);
    document.body.append(tooltip);
    const { width, height } = tooltip.getBoundingClientRect();
    const isBelow = event.clientY + GAP + height <= innerHeight;
    const x = Math.max(0, Math.min(event.clientX + GAP, innerWidth - width - GAP));
    const y = Math.max(0, isBelow ? event.clientY + GAP : event.clientY - GAP - height);
    tooltip.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
  });
}
