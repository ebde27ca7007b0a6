// Ties the panes of the page to the selected line. Text from the file is only ever set as text.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const LONGEST_CHAIN = 40;
const TOKENS = new RegExp(
  [
    /(?<comment>;.*)/,
    /(?<global>@(?:"[^"]*"|[-\w$.]+))/,
    /(?<local>%(?:"[^"]*"|[-\w$.]+))/,
    /(?<label>^(?:"[^"]*"|[-\w$.]+):)/,
    /(?<string>"[^"]*")/,
    /(?<type><\d+ x \w+>|\b(?:i\d+|half|b?float|double|void|ptr|label)\b)/,
  ].map((part) => part.source).join("|"),
  "g",
);
let selected = 0;
let markedName = null;

function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

// Colouring waits until a chunk is in sight, so that a large file opens at once.
function colour(section) {
  for (const code of section.querySelectorAll("code")) {
    const text = code.textContent;
    let done = 0;
    code.textContent = "";
    for (const match of text.matchAll(TOKENS)) {
      code.append(text.slice(done, match.index));
      const kind = Object.keys(match.groups).find((name) => match.groups[name]);
      add(code, "span", match[0], kind).classList.toggle("same", match[0] === markedName);
      done = match.index + match[0].length;
    }
    code.append(text.slice(done));
  }
}
const sight = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    sight.unobserve(target);
    colour(target);
  }
});
for (const section of byId("code").children) sight.observe(section);

const nameOn = (row) => row.lastChild.textContent.match(/^\s*(%(?:"[^"]*"|\S+)) =/)?.[1] ?? null;

function markName(name) {
  markedName = name;
  for (const span of byId("code").querySelectorAll(".local")) {
    span.classList.toggle("same", span.textContent === name);
  }
}

function makeCurrent(scope, element) {
  scope.querySelector(".current")?.classList.remove("current");
  element?.classList.add("current");
  return element;
}

function showFunction(index, line) {
  for (const id of ["plots", "graphs"]) {
    [...byId(id).children].forEach((panel, n) => (panel.hidden = n !== index));
  }
  makeCurrent(byId("functions"), byId("functions").children[index]).scrollIntoView({ block: "nearest" });
  const blocks = [...byId("graphs").children[index].querySelectorAll("g")];
  const block = blocks.find(({ dataset }) => dataset.line - 1 <= line && line <= dataset.last);
  makeCurrent(byId("graphs"), block);
  for (const edge of byId("graphs").querySelectorAll(".near")) edge.classList.remove("near");
  for (const edge of byId("graphs").querySelectorAll(`[data-ends~="${block?.dataset.line}"]`)) {
    edge.classList.add("near");
  }
  if (block) reveal(block, byId("graphs"));
  const plot = byId("plots").children[index].querySelector("svg");
  const column = plot.dataset.lines.split(",").filter((first) => first < line).length;
  plot.querySelector(".cursor").setAttribute("transform", `translate(${column + 0.5})`);
}

function reveal(element, pane) {
  const inner = element.getBoundingClientRect();
  const outer = pane.getBoundingClientRect();
  const hidden = inner.top < outer.top || inner.bottom > outer.bottom - 40 || inner.right > outer.right || inner.left < outer.left;
  if (hidden) element.scrollIntoView({ block: "center", inline: "center" });
}

function describe(line, registerBytes) {
  const about = byId("about");
  about.replaceChildren();
  byId("lanes").replaceChildren();
  add(about, "b", `Line ${line}`);
  if (!data.lines[line]) {
    add(about, "p", "Select an instruction to see its lanes, its pressure and why it diverges.", "faint");
    return;
  }
  let [live, reason, picture, origin] = data.lines[line];
  if (origin !== null) add(about, "span", ` from ${data.origins[origin]}`, "faint");
  const registers = Math.ceil(live / registerBytes);
  add(about, "p", `${live.toLocaleString("en")} bytes are live after it: ${registers} register${registers === 1 ? "" : "s"}.`);
  const row = byId(`L${line}`);
  if (byId("graphs").querySelector(".partial.current")) add(about, "p", "Only some threads of a group may run it.");
  if (reason !== null) add(about, "p", row.matches(".differs") ? "Divergent, because" : "May be divergent, because", "differs");
  else if (nameOn(row)) add(about, "p", "Uniform: the same in every thread that runs it.");
  const seen = new Set();
  while (reason !== null && !seen.has(reason)) {
    seen.add(reason);
    const [text, where, next] = data.reasons[reason];
    if (seen.size <= LONGEST_CHAIN || next === null) add(about, "a", text).href = `#L${where}`;
    else if (seen.size === LONGEST_CHAIN + 1) add(about, "p", "…", "faint");
    reason = next;
  }
  if (picture !== null) drawLanes(data.pictures[picture]);
}

function drawLanes({ title, notes, rows, registers, legend }) {
  const pane = byId("lanes");
  add(pane, "b", title[0].toUpperCase() + title.slice(1));
  const table = add(pane, "table");
  let next = 0;
  const skipTo = (register) => {
    const count = Math.min(register, registers) - next;
    if (count > 0) {
      const row = add(table, "tr");
      add(row, "th", "⋮");
      Object.assign(add(row, "th", `${count} untouched`), { colSpan: 8 }).style.textAlign = "left";
    }
    next = Math.max(next, register + 1);
  };
  for (const [register, text] of rows) {
    skipTo(register);
    const cells = text.split(" ");
    const row = add(table, "tr", "", cells.length > 16 ? "narrow" : "");
    add(row, "th", `r${register}`);
    cells.forEach((cell, column) => {
      const [, kind, position] = cell.match(/(\D+)(\d*)/);
      const lane = `lane ${register * cells.length + column}`;
      add(row, "td", position, kind).title = position ? `${lane}, position ${position} of the region` : lane;
    });
  }
  skipTo(registers);
  const keys = add(pane, "p");
  for (const [kind, meaning] of legend) add(keys, "span", meaning, `key ${kind}`);
  for (const note of ["a number is a position in the region", ...notes]) add(pane, "p", note, "faint");
}

function select(line) {
  const row = byId(`L${line}`);
  if (!row) return;
  selected = line;
  makeCurrent(byId("code"), row);
  makeCurrent(byId("findings"), byId("findings").querySelector(`a[href="#L${line}"]`));
  const index = data.functions.findIndex(([first, last]) => first <= line && line <= last);
  if (index >= 0) showFunction(index, line);
  describe(line, data.functions[index]?.[2]);
  markName(nameOn(row));
  reveal(row, byId("code"));
  // Chunks near it get their true height only now that they are in sight.
  requestAnimationFrame(() => requestAnimationFrame(() => selected === line && reveal(row, byId("code"))));
}

// A jump goes into the browser's history, so that Back returns from it.
function jump(line) {
  history.replaceState(null, "", `#L${selected}`);
  history.pushState(null, "", `#L${line}`);
  select(line);
}

const lineOf = (text) => Number(text.match(/L(\d+)$/)?.[1]);
const findingLines = () =>
  [...document.querySelectorAll("#findings > a, #notes[open] > a")].map((link) => lineOf(link.hash));
const regionLines = () => Object.keys(data.lines).filter((line) => data.lines[line][2] !== null).map(Number);

function step(lines, backward) {
  lines.sort((a, b) => (backward ? b - a : a - b));
  const line = lines.find((other) => (backward ? other < selected : other > selected)) ?? lines[0];
  if (line) select(line);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const block = event.target.closest(".graph g");
  const plot = event.target.closest(".plot");
  const row = event.target.closest("#code section > div");
  if (link) {
    event.preventDefault();
    jump(lineOf(link.hash));
  } else if (block) {
    jump(Number(block.dataset.line));
  } else if (plot) {
    const lines = plot.dataset.lines.split(",");
    const { left, width } = plot.getBoundingClientRect();
    jump(Number(lines[Math.min(lines.length - 1, Math.floor(((event.clientX - left) / width) * lines.length))]));
  } else if (row && getSelection().isCollapsed) {
    select(lineOf(row.id));
    if (event.target.matches(".local")) markName(event.target.textContent);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const actions = {
    j: () => select(selected + 1),
    k: () => select(selected - 1),
    r: () => step(regionLines(), event.shiftKey),
    n: () => step(findingLines(), event.shiftKey),
  };
  actions[event.key.toLowerCase()]?.();
});

addEventListener("hashchange", () => select(lineOf(location.hash)));
select(lineOf(location.hash) || findingLines()[0] || regionLines()[0] || data.functions[0]?.[0] || 1);
