/* Marks the wait under the pointer in the timeline, and ties it to the lane on its other side. */
import { fill, h } from "./dom.js";

/** @import { Wait } from "../data/waits.js" */

export class WaitLink {
  element = h("div", { class: "wait-link", "aria-hidden": "true" });
  #laneHeight;

  /** @param {number} laneHeight */
  constructor(laneHeight) {
    this.#laneHeight = laneHeight;
  }

  hide() {
    fill(this.element);
  }

  /**
   * @param {Wait} wait
   * @param {number[]} span The time that the lanes show.
   * @param {number} top Of the waiter's lane, in pixels.
   * @param {number | undefined} otherTop Of the other side's, if it has one.
   */
  show({ startUs, endUs, releaseUs, heldUs }, [firstUs, lastUs], top, otherTop) {
    /** @param {number} timeUs */
    const percent = (timeUs) =>
      Math.min(Math.max((100 * (timeUs - firstUs)) / (lastUs - firstUs), -1), 101);
    /** @type {(name: string, times: number[], y: number, height: number) => HTMLElement} */
    const box = (name, times, y, height) => {
      const [left, right] = times.map(percent);
      const style = `left: ${left}%; width: ${right - left}%; top: ${y}px; height: ${height}px`;
      return h("i", { class: name, style });
    };
    const height = this.#laneHeight;
    const waiting = box("waiting", [startUs, endUs], top, height);
    if (otherTop === undefined) {
      fill(this.element, waiting);
      return;
    }
    const tieTop = Math.min(top, otherTop) + height / 2;
    fill(
      this.element,
      box("other-lane", [firstUs, lastUs], otherTop, height),
      heldUs > 0 && box("holding", [releaseUs - heldUs, releaseUs], otherTop, height),
      waiting,
      box(
        otherTop < top ? "tie from-above" : "tie",
        [releaseUs, releaseUs],
        tieTop,
        Math.abs(top - otherTop),
      ),
    );
  }
}
