/* One flame graph over all processes, with callers above their callees. */
import { FlameTree } from "../../data/flame_tree.js";
import { findOrAdd } from "../../data/measures.js";
import { Surface } from "../../parts/canvas.js";
import { CoresPlot } from "../../parts/cores_plot.js";
import { bindKeys, button, checkbox, chip, fill, h } from "../../parts/dom.js";
import { formatAmount, formatChange, formatShare } from "../../parts/format.js";
import { legend, splitLegend, splitList } from "../../parts/splits.js";
import { addTooltip } from "../../parts/tooltip.js";
import { captionOf, captionOfStep, placeBoxes } from "./boxes.js";
import { FLAME_LEGENDS, paintBox } from "./painting.js";

/** @import { App } from "../../app.js" */
/** @import { Box } from "../../data/flame_tree.js" */
/** @import { Caption, PlacedBox } from "./boxes.js" */

const ROW_HEIGHT = 24;
const LEAST_GAPPED_WIDTH = 3;
const KEYS = "Arrow keys move, Enter zooms in, Backspace out. F opens the function, S its source.";

class FlameView {
  #app;
  #plot;
  #tree;
  #chosen;
  /** @type {PlacedBox[][]} */
  #rows = [];
  /** @type {Map<number, boolean>} By step. */
  #matches = new Map();
  #surface = new Surface((surface) => this.#paint(surface));
  #tools = h("div", { class: "tools" });
  #status = h("div", { class: "status", role: "status" });
  #spacer = h("div");
  #lastSearch = "";
  #graph;
  #scroller;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#plot = new CoresPlot(app, "strip");
    this.#tree = this.#findTree(undefined);
    this.#chosen = this.#tree.root;
    this.#graph = h(
      "div",
      {
        class: "viewport flame",
        tabindex: "0",
        role: "application",
        "aria-label": "Flame graph",
        "aria-description": KEYS,
      },
      this.#surface.element,
    );
    this.#scroller = h("div", { class: "scroller virtual" }, this.#graph, this.#spacer);
    this.element = h(
      "div",
      { class: "column" },
      this.#plot.element,
      this.#tools,
      this.#scroller,
      this.#status,
    );
    this.#listen();
  }

  #listen() {
    this.#scroller.addEventListener("scroll", () => this.#surface.draw());
    this.#graph.addEventListener("click", (event) => this.#zoomTo(this.#boxAt(event)));
    addTooltip(this.#graph, (event) => this.#describe(this.#boxAt(event)));
    bindKeys(this.#graph, {
      ArrowUp: () => this.#choose(this.#chosen.parent),
      ArrowDown: () =>
        this.#choose(
          this.#rows[this.#chosen.depth + 1]?.find(({ box }) => box.parent === this.#chosen)?.box,
        ),
      ArrowLeft: () => this.#chooseNeighbour(-1),
      ArrowRight: () => this.#chooseNeighbour(1),
      Enter: () => this.#zoomTo(this.#chosen),
      Backspace: () => this.#zoomTo(this.#zoomed().parent),
      f: () => this.#actions(this.#caption(this.#chosen)).function?.(),
      s: () => this.#actions(this.#caption(this.#chosen)).source?.(),
    });
  }

  /** @param {FlameTree | undefined} last Kept if it still fits the state. */
  #findTree(last) {
    const { report, state } = this.#app;
    const comparison = report.comparison(state);
    const weights = report.weights(state, state.byProcess && !comparison);
    const options = {
      comparison,
      isInverted: state.inverted,
      isSizedByBase: state.sizeByBase && Boolean(comparison),
    };
    const fits =
      last?.weights === weights &&
      last.isInverted === options.isInverted &&
      last.isSizedByBase === options.isSizedByBase;
    return fits ? last : new FlameTree(weights, options);
  }

  update() {
    this.#tree = this.#findTree(this.#tree);
    this.#chosen = this.#zoomed();
    this.#matches.clear();
    this.#plot.update();
    this.#fillTools();
    this.#fillStatus();
    this.#surface.draw();
    const search = JSON.stringify([this.#app.state.search, this.#app.state.find]);
    if (search !== this.#lastSearch) {
      this.#lastSearch = search;
      this.#scrollToMatch();
    }
  }

  #scrollToMatch() {
    const matching = this.#rows
      .flat()
      .filter(({ box }) => box.parent && this.#matchesSearch(box.step));
    const [widest] = matching.sort((a, b) => b.width - a.width);
    if (widest && this.#isSearching()) {
      this.#scroller.scrollTop = widest.box.depth * ROW_HEIGHT - this.#scroller.clientHeight / 2;
    }
  }

  #zoomed() {
    return this.#tree.find(this.#app.state.zoom);
  }

  /** @param {Box} box */
  #caption(box) {
    return captionOf(this.#app.report, this.#tree, box);
  }

  #coloring() {
    if (this.#tree.comparison) {
      return "change";
    }
    return this.#app.state.colorByKind ? "parts" : "owner";
  }

  #isSearching() {
    return this.#app.state.search !== "" || this.#app.state.find !== 0;
  }

  /** @param {number} step */
  #matchesSearch(step) {
    if (this.#app.state.find !== 0) {
      return step === this.#app.state.find;
    }
    return findOrAdd(this.#matches, step, () => {
      const { name, place } = captionOfStep(this.#app.report, this.#tree, step);
      const text = step >= 0 ? `${name} ${place}` : name;
      return text.toLowerCase().includes(this.#app.state.search.toLowerCase());
    });
  }

  #fillTools() {
    const app = this.#app;
    const { state } = app;
    const { comparison, root } = this.#tree;
    const coloring = this.#coloring();
    fill(
      this.#tools,
      checkbox("Inverted", state.inverted, (inverted) => app.go({ inverted, zoom: [] })),
      comparison
        ? checkbox("Widths of the base", state.sizeByBase, (sizeByBase) => app.go({ sizeByBase }))
        : [
            checkbox("By process", state.byProcess, (byProcess) => app.go({ byProcess, zoom: [] })),
            checkbox("Colour by kind", state.colorByKind, (colorByKind) => app.go({ colorByKind })),
          ],
      this.#zoomed() !== root && button({}, () => this.#zoomTo(root), "Zoom out"),
      state.find !== 0 && chip(app.report.functions[state.find].name, () => app.go({ find: 0 })),
      this.#isSearching() && h("strong", {}, this.#sumUpMatches()),
      coloring === "parts" ? splitLegend(root.split) : legend(FLAME_LEGENDS[coloring]),
    );
  }

  #sumUpMatches() {
    const { total, inWorkers } = this.#tree.sumMatches((step) => this.#matchesSearch(step));
    const withWorkers = inWorkers > 0 ? `, with workers ${this.#amountOf(total + inWorkers)}` : "";
    return `Matched: ${this.#amountOf(total)}${withWorkers}`;
  }

  /** @param {number} amount */
  #amountOf(amount) {
    const share = formatShare(amount, this.#tree.root.split.total);
    return `${formatAmount(amount, this.#app.state.metric)} (${share})`;
  }

  /** @param {Box} box */
  #sumUp(box) {
    const { metric } = this.#app.state;
    const { total } = box.split;
    const { comparison, isInverted } = this.#tree;
    const remarks = [
      comparison
        ? `${formatAmount(box.base, metric)} → ${formatAmount(total, metric)} (${formatChange(total - box.base, metric)})`
        : this.#amountOf(total),
      box.inWorkers > 0 && `in its workers ${formatAmount(box.inWorkers, metric)}`,
      !comparison && !isInverted && box.self > 0 && `self ${formatAmount(box.self, metric)}`,
    ];
    return remarks.filter(Boolean).join(", ");
  }

  /** @param {Caption} caption */
  #actions({ code, line }) {
    const app = this.#app;
    return {
      function: code && line === undefined ? () => app.showFunction(code) : undefined,
      source: code && app.report.hasSource(code) ? () => app.showSource(code, line) : undefined,
    };
  }

  #fillStatus() {
    const caption = this.#caption(this.#chosen);
    const actions = this.#actions(caption);
    fill(
      this.#status,
      h(
        "div",
        { class: "name" },
        h("strong", {}, caption.name),
        h("span", { class: "faint" }, caption.place),
      ),
      h("span", {}, this.#sumUp(this.#chosen)),
      actions.function && button({}, actions.function, "Callers and callees"),
      actions.source && button({}, actions.source, "Source"),
      h("span", { class: "faint hint" }, KEYS),
      this.#coloring() === "owner" && splitLegend(this.#chosen.split),
    );
  }

  /** @param {Surface} surface */
  #paint(surface) {
    const { metric } = this.#app.state;
    const { scrollTop } = this.#scroller;
    const zoomed = this.#zoomed();
    const coloring = this.#coloring();
    this.#rows = this.#tree.size(zoomed) > 0 ? placeBoxes(this.#tree, zoomed, surface.width) : [];
    this.#spacer.style.height = `calc(${this.#rows.length * ROW_HEIGHT}px - 100%)`;
    if (this.#rows.length === 0) {
      surface.write("Nothing was recorded here.", "faint", {
        x: ROW_HEIGHT,
        y: ROW_HEIGHT,
        room: surface.width,
      });
    }
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT));
    const shown = this.#rows.slice(first, Math.ceil((scrollTop + surface.height) / ROW_HEIGHT));
    for (const { box, x, width } of shown.flat()) {
      const gap = Number(width >= LEAST_GAPPED_WIDTH);
      const area = {
        x,
        y: box.depth * ROW_HEIGHT - scrollTop,
        width: width - gap,
        height: ROW_HEIGHT - 1,
      };
      const isFaded = this.#isSearching()
        ? !box.parent || !this.#matchesSearch(box.step)
        : box.depth < zoomed.depth;
      const change = this.#tree.comparison?.change(box.split.total, box.base) ?? 0;
      paintBox(surface, area, {
        box,
        caption: this.#caption(box),
        coloring,
        change,
        metric,
        isFaded,
      });
      if (box === this.#chosen && box.parent) {
        surface.context.strokeStyle = surface.color("text");
        surface.context.lineWidth = 2;
        surface.context.strokeRect(x + 1, area.y + 1, area.width - 2, area.height - 2);
      }
    }
  }

  /** @param {MouseEvent} event */
  #boxAt({ clientX, clientY }) {
    const { left, top } = this.#graph.getBoundingClientRect();
    const row = this.#rows[Math.floor((clientY - top + this.#scroller.scrollTop) / ROW_HEIGHT)];
    return row?.find(({ x, width }) => clientX - left >= x && clientX - left < x + width)?.box;
  }

  /** @param {Box | undefined} box */
  #zoomTo(box) {
    if (box) {
      this.#app.go({ zoom: box.path().map(({ step }) => step) });
    }
  }

  /** @param {Box | undefined} box */
  #choose(box) {
    if (box) {
      const top = box.depth * ROW_HEIGHT;
      const least = top + ROW_HEIGHT - this.#scroller.clientHeight;
      this.#chosen = box;
      this.#scroller.scrollTop = Math.min(Math.max(this.#scroller.scrollTop, least), top);
      this.#fillStatus();
      this.#surface.draw();
    }
  }

  /** @param {number} direction */
  #chooseNeighbour(direction) {
    const row = this.#rows[this.#chosen.depth] ?? [];
    this.#choose(row[row.findIndex(({ box }) => box === this.#chosen) + direction]?.box);
  }

  /** @param {Box | undefined} box */
  #describe(box) {
    this.#graph.classList.toggle("pointing", box !== undefined);
    if (!box) {
      return undefined;
    }
    const { name, place } = this.#caption(box);
    return [
      h("strong", {}, name),
      h("div", { class: "faint" }, place),
      h("div", {}, this.#sumUp(box)),
      splitList(box.split, this.#app.state.metric),
    ];
  }
}

/** @param {App} app */
export function createFlameView(app) {
  return new FlameView(app);
}
