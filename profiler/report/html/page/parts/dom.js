/* Builds elements. Text is only ever added as text, never parsed as markup. */

/**
 * @typedef {object} Part A piece of the page that follows the state.
 * @property {HTMLElement} element
 * @property {() => void} update
 * @property {Record<string, () => void>} [keys] That work wherever the focus is.
 */

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | boolean | undefined>} attributes
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) {
      element.setAttribute(name, String(value));
    }
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) {
      element.append(child);
    }
  }
}

/**
 * @param {Record<string, string | boolean | undefined>} attributes
 * @param {() => void} act
 * @param {(Child | Child[])[]} children
 */
export function button(attributes, act, ...children) {
  const element = h("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", (event) => {
    event.stopPropagation();
    act();
  });
  return element;
}

/**
 * A button that looks like a link. In a notebook's frame a real one would load the notebook.
 * @param {string} text
 * @param {() => void} act
 * @param {(text: string) => Child} present
 */
export function link(text, act, present = String) {
  return button({ class: "link", "data-key": text, title: text }, act, present(text));
}

/**
 * For names that differ at their ends, such as paths. Without room it loses its start.
 * @param {string} text
 */
export function keepEnd(text) {
  return h("span", { class: "keep-end", title: text }, h("bdi", { dir: "ltr" }, text));
}

/**
 * @param {string} text
 * @param {() => void} clear
 */
export function chip(text, clear) {
  return button({ class: "chip", title: "Remove this filter" }, clear, keepEnd(text));
}

/**
 * @param {string} title
 * @param {boolean} isChecked
 * @param {(isChecked: boolean) => void} change
 */
export function checkbox(title, isChecked, change) {
  const input = h("input", { type: "checkbox", checked: isChecked, "data-key": title });
  input.addEventListener("change", () => change(input.checked));
  return h("label", { class: "check" }, input, title);
}

/**
 * @param {string} title
 * @param {Child} remark
 * @param {(Child | Child[])[]} children
 */
export function card(title, remark, ...children) {
  const heading = h("div", { class: "heading" }, h("h2", {}, title), remark);
  return h("section", { class: "card", "aria-label": title }, heading, ...children);
}

/** @param {string} text */
export function note(text) {
  return h("p", { class: "note" }, text);
}

/**
 * If `rebuild` replaces the focused element, the focus goes to the one with the same `data-key`.
 * @param {() => void} rebuild
 */
export function keepFocus(rebuild) {
  const focused = document.activeElement;
  const key = focused instanceof HTMLElement ? focused.dataset.key : undefined;
  rebuild();
  if (key !== undefined && document.activeElement !== focused) {
    const successor = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (successor instanceof HTMLElement && document.activeElement === document.body) {
      successor.focus({ preventScroll: true });
    }
  }
}

/**
 * Scrolls only `scroller`. The browser's own method would also scroll a notebook around the page.
 * @param {HTMLElement} scroller
 * @param {Element} element
 */
export function reveal(scroller, element) {
  const outer = scroller.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  if (inner.top < outer.top + 2 * inner.height || inner.bottom > outer.bottom) {
    scroller.scrollTop += inner.top - outer.top - outer.height / 3;
  }
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, (event: KeyboardEvent) => void>} actions By key.
 */
export function bindKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
    if (isPlain && Object.hasOwn(actions, event.key)) {
      event.preventDefault();
      actions[event.key](event);
    }
  });
}
