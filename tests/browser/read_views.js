/* Runs in the page. Goes to each state as Back would, and gives the text that the views show. The
 * parts that are not read are hidden, which spares the browser their layout. */
(states) => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const text = (selector, root = document) => root.querySelector(selector)?.textContent ?? null;
  const values = (row) => all(".value", row).map((cell) => cell.textContent);
  const hasLabels = all("header nav button").some((tab) => tab.textContent === "Labels");

  function show(view, state) {
    history.replaceState(null, "", `#view=${view}&${state}`);
    dispatchEvent(new PopStateEvent("popstate"));
    for (let more; (more = document.querySelector(".more"));) {
      more.click();
    }
  }

  function readOverview(state) {
    show("overview", state);
    const figures = all("dt").map((title) => [
      title.textContent,
      title.nextSibling.firstChild.data,
    ]);
    const roles = all("[aria-label=Processes] .row").map((row) => {
      return [text(".link", row).replace(/^\d+ × /, ""), values(row)[0]];
    });
    return { figures: Object.fromEntries(figures), roles };
  }

  function readLanes(state) {
    // Only the lanes in view exist. A narrow plot is drawn quickly.
    document.body.style.cssText = "height: 5000px; width: 80px";
    show("timeline", state);
    document.body.style.cssText = "display: none";
    return { lanes: all(".lane-names .number").map((total) => total.textContent) };
  }

  function readCode(state) {
    show("functions", state);
    const functions = all(".functions .row:not(.head)").map(values);
    show("source", state);
    const lines = all("[data-line]").map((row) => [Number(row.dataset.line), text(".amount", row)]);
    return { functions, lines, path: text(".path") };
  }

  function readLabels(state) {
    show("labels", state);
    return all(".labels .row:not(.head)").map((row) => [text(".name", row), values(row).at(-1)]);
  }

  document.body.style.cssText = "display: none";
  return states.map((state) => {
    const metric = new URLSearchParams(state).get("metric");
    return {
      ...(metric === "cpu" && readOverview(state)),
      ...((metric === "cpu" || metric === "wall") && readLanes(state)),
      ...readCode(state),
      labels: hasLabels ? readLabels(state) : [],
    };
  });
};
