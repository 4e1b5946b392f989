/* A stretch of the page across which time runs. Dragging over it chooses a range of time. */
import { bindKeys, h } from "./dom.js";
import { formatRange } from "./format.js";

/** @import { App } from "../app.js" */

const LEAST_DRAG = 4;
const KEY_STEPS = 20;

export class TimeArea {
  #app;
  #click;
  #selection = h("div", { class: "selection" });
  /** @type {number | undefined} */
  #dragStartX;
  /** The start and end of what it shows. */
  span = [0, 1];

  /**
   * @param {App} app
   * @param {string} title
   * @param {HTMLElement} content
   * @param {(event: PointerEvent) => void} click
   */
  constructor(app, title, content, click = () => app.go({ range: [] })) {
    this.#app = app;
    this.#click = click;
    const help = "Drag to choose a time, or move it with the arrow keys and resize it with Shift.";
    this.element = h(
      "div",
      {
        class: "time-area",
        tabindex: "0",
        role: "application",
        "data-key": title,
        "aria-label": title,
        "aria-description": help,
      },
      content,
      this.#selection,
    );
    this.element.addEventListener("pointerdown", (event) => this.#press(event));
    this.element.addEventListener("pointermove", (event) => this.#move(event));
    this.element.addEventListener("pointerup", (event) => this.#release(event));
    this.element.addEventListener("pointercancel", () => this.update(this.span));
    bindKeys(this.element, {
      ArrowLeft: (event) => this.#nudge(-1, event.shiftKey),
      ArrowRight: (event) => this.#nudge(1, event.shiftKey),
    });
  }

  /** @param {number[]} span */
  update(span) {
    this.span = span;
    this.#dragStartX = undefined;
    this.#show(this.#app.state.range);
  }

  /** @param {number} clientX */
  timeAt(clientX) {
    const { left, width } = this.element.getBoundingClientRect();
    const share = Math.min(Math.max((clientX - left) / width, 0), 1);
    return Math.round(this.span[0] + share * (this.span[1] - this.span[0]));
  }

  /** @param {number[]} range */
  #show(range) {
    const [startUs, endUs] = this.span;
    const [left, right] = range.map((timeUs) => {
      return Math.min(Math.max((100 * (timeUs - startUs)) / (endUs - startUs), 0), 100);
    });
    this.#selection.hidden = range.length === 0;
    this.#selection.style.inset = `0 ${100 - right}% 0 ${left}%`;
    const isDragging = this.#dragStartX !== undefined && range.length > 0;
    this.#selection.replaceChildren(isDragging ? h("span", {}, formatRange(range)) : "");
  }

  /**
   * Empty if the pointer has hardly moved.
   * @param {PointerEvent} event
   */
  #draggedRange({ clientX }) {
    const startX = this.#dragStartX ?? clientX;
    const range = [Math.min(startX, clientX), Math.max(startX, clientX)].map((x) => this.timeAt(x));
    return Math.abs(clientX - startX) >= LEAST_DRAG && range[0] < range[1] ? range : [];
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button === 0) {
      this.#dragStartX = event.clientX;
      this.element.setPointerCapture(event.pointerId);
    }
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const range = this.#draggedRange(event);
    if (range.length > 0) {
      this.#show(range);
    }
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (this.#dragStartX === undefined) {
      return;
    }
    const range = this.#draggedRange(event);
    this.update(this.span);
    if (range.length > 0) {
      this.#app.go({ range });
    } else {
      this.#click(event);
    }
  }

  /**
   * @param {number} direction
   * @param {boolean} movesOnlyEnd
   */
  #nudge(direction, movesOnlyEnd) {
    const [firstUs, lastUs] = this.span;
    const stepUs = Math.ceil((lastUs - firstUs) / KEY_STEPS);
    const [startUs, endUs] = this.#app.state.range;
    if (startUs === undefined) {
      this.#app.go({ range: [firstUs, firstUs + stepUs] });
    } else if (movesOnlyEnd) {
      const newEndUs = Math.max(startUs + stepUs, Math.min(endUs + direction * stepUs, lastUs));
      this.#app.adjust({ range: [startUs, newEndUs] });
    } else {
      const shiftUs = Math.max(firstUs - startUs, Math.min(direction * stepUs, lastUs - endUs));
      this.#app.adjust({ range: [startUs + shiftUs, endUs + shiftUs] });
    }
  }
}
