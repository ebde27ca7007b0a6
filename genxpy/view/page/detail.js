// The bottom pane: the selected line's finding, name, divergence, live values and lanes.
const LONGEST_CHAIN = 40;
const MOST_USES = 30;

function describe(line, home) {
  const [about, live, lanes] = ["about", "live", "lanes"].map(byId);
  for (const pane of [about, live, lanes]) pane.replaceChildren();
  const heading = add(about, "p");
  add(heading, "b", `Line ${line}`);
  const place = placeOf(line);
  if (place) {
    heading.append(" from ");
    link(heading, `${data.files[place[0]].split("/").pop()}:${place[1]}`, placeAnchor(place));
  }
  describeRepeats(about);
  describeName(about);
  if (!data.lines[line]) {
    add(about, "p", "Select an instruction to see its lanes, what is live and why it diverges.", "faint");
    return;
  }
  const [bytes, reason, picture, , cost] = data.lines[line];
  add(about, "p", cost ? `About ${counted(cost, "Gen instruction")}.` : "Likely no Gen instruction of its own.");
  describeDivergence(about, byId(`L${line}`), reason);
  listLive(live, home, line, bytes);
  if (picture !== null) drawLanes(lanes, data.pictures[picture]);
}

function describeRepeats(about) {
  const { rule, severity, anchors } = data.findings[state.finding] ?? { anchors: [] };
  const at = anchors.indexOf(state.anchor);
  if (anchors.length < 2 || at < 0) return;
  const row = add(about, "p", "", `repeats ${severity}`);
  link(row, rule, anchors[0]);
  row.append(`: ${at + 1} of ${anchors.length} `);
  link(row, "‹ previous", anchors.at(at - 1));
  row.append(" ");
  link(row, "next ›", anchors[(at + 1) % anchors.length]);
}

function describeName(about) {
  if (!state.name) return;
  const { text, definition, uses } = state.name;
  const row = add(about, "p", "", "name");
  add(row, "code", text);
  if (definition) {
    row.append(" is defined on ");
    link(row, definition, `L${definition}`);
    row.append(" and");
  }
  row.append(uses.length ? " is used on" : " is not used");
  const start = Math.max(0, uses.indexOf(state.line) - MOST_USES / 2);
  if (start) row.append(" …");
  for (const use of uses.slice(start, start + MOST_USES)) {
    row.append(" ");
    link(row, use, `L${use}`).classList.toggle("here", use === state.line);
  }
  if (uses.length > start + MOST_USES) row.append(` … (${uses.length} in all)`);
}

function describeDivergence(about, row, reason) {
  if (byId("graphs").querySelector(".partial.current")) add(about, "p", "Only some threads of a group may run it.");
  if (reason !== null) add(about, "p", row.matches(".differs") ? "Divergent, because" : "May be divergent, because", "differs");
  else if (definedBy(row)) add(about, "p", "Uniform: the same in every thread that runs it.");
  const seen = new Set();
  while (reason !== null && !seen.has(reason)) {
    seen.add(reason);
    const [text, where, next] = data.reasons[reason];
    if (seen.size <= LONGEST_CHAIN || next === null) link(about, text, `L${where}`);
    else if (seen.size === LONGEST_CHAIN + 1) add(about, "p", "…", "faint");
    reason = next;
  }
}

function listLive(pane, { values, changes, registerBytes }, line, total) {
  const live = new Map();
  let at = 0;
  for (; at < changes.length && changes[at] !== -line; at++) {
    if (changes[at] < 0) continue;
    const [value, bytes] = [changes[at], changes[++at]];
    if (bytes) live.set(value, bytes);
    else live.delete(value);
  }
  if (at === changes.length) return; // the line is never reached
  add(pane, "b", `Live: ${counted(total, "byte")}, ${counted(Math.ceil(total / registerBytes), "register")}`);
  const rows = [...live].map(([value, bytes]) => [bytes, ...values[value]]);
  const rest = total - rows.reduce((sum, [bytes]) => sum + bytes, 0);
  if (rest > 0) rows.push([rest, "its callee", 0, ""]);
  const table = add(pane, "table");
  for (const [bytes, label, definition, type] of rows.sort((a, b) => b[0] - a[0] || a[2] - b[2])) {
    const row = add(table, "tr");
    add(row, "th", bytes.toLocaleString("en"));
    const cell = add(row, "td", definition ? "" : label);
    if (definition) Object.assign(link(cell, label, `L${definition}`), { title: label }).dataset.name = label;
    const place = placeOf(definition);
    const source = add(row, "td");
    if (place) link(source, `:${place[1]}`, placeAnchor(place)).title = `${data.files[place[0]]}:${place[1]}`;
    add(row, "td", type, "faint");
  }
}

function drawLanes(pane, { title, notes, rows, registers, legend }) {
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
  pane.scrollTo(0, 0);
  const matters = ["outside", "again", "used"].map((kind) => table.querySelector(`.${kind}`)).find(Boolean);
  if (matters) reveal(pane, matters);
}
