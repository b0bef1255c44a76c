// The list of findings. Only one page of it is ever in the document.

const PAGE_SIZE = 8;
const LONGEST_PATH = 5;

const KINDS = {
  shipped: (row) => row.severity === "error" && row.shipped,
  error: (row) => row.severity === "error",
  warning: (row) => row.severity === "warning",
  corrected: (row) => row.corrected,
  excused: (row) => row.excused,
};

const FACETS = {
  pipeline: (row) => [row.pipeline],
  origin: (row) => [row.origin],
  escaped: (row) => row.escaped,
  state: (row) => row.states.map(([, state]) => state),
  rule: (row) => [row.rule],
};

class FindingList {
  /** `onChoose(row)` is called when the reader picks one, and `onFilter()` when the matches change. */
  constructor(rows, onChoose, onFilter) {
    Object.assign(this, { rows, matches: rows, onChoose, onFilter, page: 0, chosen: null });
    this.fields = byId("filters").elements;
    for (const [name, valuesOf] of Object.entries(FACETS)) {
      const values = new Set();
      for (const row of rows) valuesOf(row).forEach((value) => values.add(value));
      for (const value of [...values].sort()) {
        this.fields[name].append(make("option", { value }, value));
      }
    }
    byId("filters").oninput = () => this.filter();
    byId("filters").onsubmit = (event) => event.preventDefault();
    byId("filters").onreset = (event) => {
      event.preventDefault();
      this.setFilters({});
    };
    byId("earlier-page").onclick = () => this.turnTo(this.page - 1);
    byId("later-page").onclick = () => this.turnTo(this.page + 1);
    byId("list").onkeydown = (event) => this.moveFocus(event);
    this.turnTo(0);
  }

  setFilters(values) {
    for (const name of ["search", "kind", ...Object.keys(FACETS)]) {
      const [field, value] = [this.fields[name], values[name] ?? ""];
      field.value = value;
      // A value that no listed finding has must match nothing, not everything.
      if (field.value !== value) field.append(make("option", { value, selected: true }, value));
    }
    this.filter();
  }

  filter() {
    const tests = Object.entries(FACETS)
      .map(([name, valuesOf]) => [this.fields[name].value, valuesOf])
      .filter(([wanted]) => wanted)
      .map(([wanted, valuesOf]) => (row) => valuesOf(row).includes(wanted));
    if (this.fields.kind.value) tests.push(KINDS[this.fields.kind.value]);
    for (const word of this.fields.search.value.toLowerCase().match(/\S+/g) ?? []) {
      tests.push((row) => (row.words ??= searchable(row)).includes(word));
    }
    this.matches = this.rows.filter((row) => tests.every((passes) => passes(row)));
    this.turnTo(0);
    this.onFilter();
  }

  /** Mark the row as the one in the run view, and turn to its page if the filters let it through. */
  mark(row) {
    this.chosen = row;
    const index = this.matches.indexOf(row);
    this.turnTo(index < 0 ? this.page : Math.floor(index / PAGE_SIZE));
  }

  neighbour(step) {
    return this.matches[this.matches.indexOf(this.chosen) + step];
  }

  turnTo(page) {
    const total = this.matches.length;
    const last = Math.max(0, Math.ceil(total / PAGE_SIZE) - 1);
    this.page = Math.max(0, Math.min(page, last));
    const first = this.page * PAGE_SIZE;
    const rows = this.matches.slice(first, first + PAGE_SIZE);
    fill(byId("list"), rows.map((row) => make("li", {}, this.button(row))));
    const range = `${number(first + 1)}\u2013${number(first + rows.length)} of ${number(total)}, gravest first`;
    fill(byId("tally"), total ? range : "No finding matches these filters.");
    for (const [id, usable] of [["earlier-page", this.page > 0], ["later-page", this.page < last]]) {
      setUsable(byId(id), usable);
      byId(id).hidden = last === 0;
    }
  }

  button(row) {
    const about = [`run ${row.run}`, row.pipeline, `born in ${row.origin}`, row.rule, row.excused && "excused"];
    return make(
      "button",
      { type: "button", ariaCurrent: String(row === this.chosen), onclick: () => this.onChoose(row) },
      make("span", {}, standing(row)),
      make("span", {}, row.message, make("small", {}, about.filter(Boolean).join(DOT))),
      make("span", { className: "path" }, path(row)),
    );
  }

  focus() {
    (byId("list").querySelector("[aria-current=true]") ?? this.fields.search).focus();
  }

  moveFocus(event) {
    const item = event.target.closest("li");
    const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
    if (next) {
      event.preventDefault();
      next.firstElementChild.focus();
    }
  }
}

function searchable(row) {
  return [row.id, row.run, row.pipeline, row.origin, row.rule, row.message].join(" ").toLowerCase();
}

/** The states that the finding went through, and its end if it did not ship. */
function path(row) {
  const steps = row.states.map(([stage, state]) => Object.assign(badge(state, state), { title: visible(stage) }));
  const end = !row.shipped && ["corrected", "dropped"].find((outcome) => row[outcome]);
  if (end) steps.push(badge(end, end));
  const extra = steps.length - LONGEST_PATH + 1;
  if (extra > 1) steps.splice(2, extra, badge("plain", `${extra} more`));
  return steps.map((step, index) => [index && make("span", { ariaHidden: "true" }, "\u203a"), step]);
}
