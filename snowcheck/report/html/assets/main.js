// Wires the page together. The address ends in #finding=ID, so that a finding can be linked to.

function startTheme() {
  const setDark = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    byId("theme").textContent = dark ? "Light theme" : "Dark theme";
    byId("theme").onclick = () => setDark(!dark);
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  setDark(system.matches);
  system.onchange = () => setDark(system.matches);
}

function startFlow() {
  byId("flow-pipeline").onchange = ({ target }) => {
    document.querySelectorAll(".flow").forEach((figure, index) => (figure.hidden = index !== target.selectedIndex));
  };
}

async function startFindings() {
  const packed = JSON.parse(byId("packed").textContent);
  const runs = new Map(packed.runs);
  const rows = await unpack(packed.rows);
  const withId = (id) => rows.find((row) => row.id === id);
  const list = new FindingList(rows, visit, () => show(list.matches[0]));

  async function show(row) {
    list.mark(row);
    if (!row) {
      byId("run").hidden = true;
      return;
    }
    const run = runs.has(row.key) ? await unpack(runs.get(row.key)) : outline(row);
    // Another may have been chosen while this one was unpacked.
    if (row !== list.chosen) return;
    showRun(run, row.id, (id) => choose(withId(id)));
    setUsable(byId("earlier"), list.neighbour(-1));
    setUsable(byId("later"), list.neighbour(1));
  }

  async function choose(row) {
    if (!row) return;
    await show(row);
    history.replaceState(null, "", `#finding=${row.id}`);
  }

  async function visit(row) {
    await choose(row);
    byId("run").scrollIntoView();
    byId("run-title").focus({ preventScroll: true });
  }

  byId("earlier").onclick = () => choose(list.neighbour(-1));
  byId("later").onclick = () => choose(list.neighbour(1));
  byId("back").onclick = () => list.focus();
  byId("run").onkeydown = ({ key }) => {
    if (key === "Escape") list.focus();
  };
  for (const button of document.querySelectorAll("[data-filter]")) {
    const [pipeline, escaped] = JSON.parse(button.dataset.filter);
    button.onclick = () => {
      list.setFilters({ kind: "error", pipeline, escaped });
      list.focus();
      byId("findings").scrollIntoView();
    };
  }
  const linked = () => withId(new URLSearchParams(location.hash.slice(1)).get("finding"));
  onhashchange = () => linked() && visit(linked());
  await (linked() ? visit(linked()) : show(rows[0]));
}

startTheme();
if (byId("flow")) startFlow();
if (byId("findings")) await startFindings();
document.documentElement.dataset.ready = "";
