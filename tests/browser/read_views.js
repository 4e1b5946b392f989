/* Runs in the page. Goes to a state as Back would, and gives for each metric the text that the
 * views show. Layout and the browser's history would take most of the time, so both are spared. */
{
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const text = (selector, root = document) => root.querySelector(selector)?.textContent ?? null;
  const values = (row) => all(".value", row).map((cell) => cell.textContent);

  /** False if the report has no such view. */
  function show(view) {
    const tab = document.querySelector(`[data-key="tab ${view}"]`);
    if (tab && !tab.ariaCurrent) {
      tab.click();
    }
    for (let more; (more = document.querySelector(".more"));) {
      more.click();
    }
    return tab !== null;
  }

  function readFunctions() {
    show("functions");
    const places = all(".functions .name > .faint").map((place) => place.textContent);
    return { functions: all(".functions .row:not(.head)").map(values), places };
  }

  function readSource() {
    show("source");
    const lines = all("[data-line]").map((row) => [Number(row.dataset.line), text(".amount", row)]);
    return { lines, path: text(".path") };
  }

  function readLabels() {
    const rows = show("labels") ? all(".labels .row:not(.head)") : [];
    return { labels: rows.map((row) => [text(".name", row), values(row).at(-1)]) };
  }

  function readOverview() {
    show("overview");
    const figures = all("dt").map((title) => [
      title.textContent,
      title.nextSibling.firstChild.data,
    ]);
    const roles = all("[aria-label=Processes] .row").map((row) => {
      return [text(".link", row).replace(/^\d+ × /, ""), values(row)[0]];
    });
    return { figures: Object.fromEntries(figures), roles };
  }

  /** Only the lanes in view exist. A narrow plot is drawn quickly. */
  function readLanes() {
    document.body.style.cssText = "height: 5000px; width: 80px";
    show("timeline");
    document.body.style.cssText = "display: none";
    return { lanes: all(".lane-names .number").map((total) => total.textContent) };
  }

  /* The block's value, which Playwright calls. */
  ([state, metrics]) => {
    document.body.style.cssText = "display: none";
    History.prototype.replaceState.call(history, null, "", `#view=functions&${state}`);
    history.pushState = history.replaceState = () => {};
    dispatchEvent(new PopStateEvent("popstate"));
    return metrics.map((metric) => {
      const choice = document.querySelector("[aria-label=Metric]");
      if (choice.value !== metric) {
        choice.value = metric;
        choice.dispatchEvent(new Event("change"));
      }
      const shown = { ...readFunctions(), ...readSource(), ...readLabels() };
      const hasLanes = metric === "cpu" || metric === "wall";
      return { ...shown, ...(metric === "cpu" && readOverview()), ...(hasLanes && readLanes()) };
    });
  };
}
