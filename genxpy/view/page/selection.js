// The selection: what keys, clicks and the address do to it, and what follows it.
// `name` is the one to mark: by default the one that the line defines, and `null` keeps the last.
function select(anchor, { name, finding, scroll = true } = {}) {
  const row = /^[LS]\d/.test(anchor) && byId(anchor);
  if (!row) return;
  const isIr = anchor[0] === "L";
  const kin = linesFrom(anchor);
  const dearest = () => kin.reduce((best, line) => (data.lines[line][4] >= data.lines[best][4] ? line : best));
  const line = isIr ? lineOf(anchor) : kin.includes(state.line) ? state.line : kin.length ? dearest() : 0;
  const isHere = (index) => data.findings[index]?.anchors.includes(anchor);
  state.anchor = anchor;
  state.finding = finding ?? (isHere(state.finding) ? state.finding : data.findings.findIndex((_, n) => isHere(n)));
  if (isFolded(row)) byId("unfolded").checked = true;
  if (location.hash !== `#${anchor}`) history.replaceState(null, "", `#${anchor}`);

  const entry = byId(`N${state.finding}`);
  makeCurrent(byId("findings"), entry);
  if (entry?.offsetHeight) reveal(byId("findings"), entry);
  if (line) {
    const [current, home] = [byId(`L${line}`), functionAt(line)];
    state.line = line;
    makeCurrent(byId("code"), current);
    if (name !== null) markName(name ?? definedBy(current), line);
    if (home) showFunction(home, line);
    describe(line, home);
    if (scroll || !isIr) revealRow(current);
  }
  showSource(isIr ? placeOf(line) && placeAnchor(placeOf(line)) : anchor);
  countMatches();
  paint();
}

// A jump goes into the browser's history, so that Back returns from it.
function jump(anchor, options) {
  if (anchor !== state.anchor && byId(anchor)) history.pushState(null, "", `#${anchor}`);
  select(anchor, options);
}

// The next of these rows, which are in the order of the page.
function step(anchors, backward, options) {
  const here = byId(state.anchor);
  const beyond = backward ? Node.DOCUMENT_POSITION_PRECEDING : Node.DOCUMENT_POSITION_FOLLOWING;
  const ordered = backward ? [...anchors].reverse() : anchors;
  const isBeyond = (anchor) =>
    lineOf(anchor) && lineOf(state.anchor)
      ? (lineOf(anchor) - state.line) * (backward ? -1 : 1) > 0
      : here?.compareDocumentPosition(byId(anchor)) & beyond;
  const anchor = ordered.find(isBeyond) ?? ordered[0];
  if (anchor) select(anchor, options);
}
const stepLines = (lines, backward, options) => {
  state.anchor = `L${state.line}`;
  step(lines.map((line) => `L${line}`), backward, options);
};

// The errors and warnings, and the notes if they are open or there is nothing else.
function findingsInOrder() {
  const placed = [...data.findings.keys()].filter((n) => data.findings[n].anchors.length);
  const serious = placed.filter((n) => data.findings[n].severity !== "note");
  const order = (n) => lineOf(data.findings[n].anchors[0]) || Infinity;
  return (serious.length && !byId("notes")?.open ? serious : placed).sort((a, b) => order(a) - order(b) || a - b);
}

function stepFindings(backward) {
  const order = findingsInOrder();
  if (backward) order.reverse();
  const at = order.indexOf(state.finding);
  const isBeyond = (n) => (lineOf(data.findings[n].anchors[0]) - state.line) * (backward ? -1 : 1) > 0;
  const finding = at >= 0 ? order[(at + 1) % order.length] : (order.find(isBeyond) ?? order[0]);
  if (finding === undefined) return;
  if (data.findings[finding].severity === "note") byId("notes").open = true;
  select(data.findings[finding].anchors[0], { finding });
}

function stepRows(by) {
  const [, prefix, number] = state.anchor.match(/^(.*?)(\d+)$/) ?? [];
  let line = Number(number) + by;
  while (byId(prefix + line) && isFolded(byId(prefix + line))) line += by;
  select(prefix + line);
}

const KEYS = {
  j: () => stepRows(1),
  k: () => stepRows(-1),
  r: (back) => stepLines(Object.keys(data.lines).filter((line) => data.lines[line][2] !== null), back),
  n: stepFindings,
  a: (back) => step(data.findings[state.finding]?.anchors ?? [], back),
  d: () => state.name?.definition && jump(`L${state.name.definition}`, { name: null }),
  u: (back) => stepLines(state.name?.uses ?? [], back, { name: null }),
  s: (back) => stepLines(placeOf(state.line)?.[2] ?? [], back),
  f: (back) => step(search.anchors, back),
  "/": () => byId("search").select(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === byId("search")) {
    if (event.key === "Enter") KEYS.f(event.shiftKey);
    if (event.key === "Escape") byId("code").focus({ preventScroll: true });
    if (event.key === "Enter" || event.key === "Escape") event.preventDefault();
  } else if (Object.hasOwn(KEYS, event.key.toLowerCase())) {
    event.preventDefault();
    followBrowserSearch();
    getSelection().removeAllRanges();
    KEYS[event.key.toLowerCase()](event.shiftKey);
  }
});

byId("search").addEventListener("input", () => {
  findMatches();
  if (!search.anchors.includes(state.anchor)) KEYS.f(false);
  countMatches();
  paint();
});

byId("unfolded").addEventListener("change", () => {
  findMatches();
  countMatches();
  if (byId(`L${state.line}`)) revealRow(byId(`L${state.line}`));
});

// The browser leaves its match as the selected text. That row is then the one that keys go on from.
let pressed = null;
function followBrowserSearch() {
  const { anchorNode, focusNode, isCollapsed } = getSelection();
  const row = anchorNode?.parentElement?.closest(".listing section > div");
  if (row && !pressed && !isCollapsed && row.contains(focusNode) && row.id !== state.anchor) {
    select(row.id, { scroll: false });
  }
}
document.addEventListener("selectionchange", followBrowserSearch);
document.addEventListener("mousedown", (event) => (pressed = event));
document.addEventListener("mouseup", () => setTimeout(() => (pressed = null)));

function follow(link) {
  const finding = link.id ? Number(link.id.slice(1)) : undefined;
  jump(link.hash.slice(1), { finding, name: link.closest(".name") ? null : link.dataset.name });
}

document.addEventListener("click", (event) => {
  const [link, block, plot, row] = ["a[href]", ".graph g", ".plot", ".listing section > div"].map((query) => event.target.closest(query));
  const isDrag = pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > 4;
  if (link) {
    event.preventDefault();
    follow(link);
  } else if (block) {
    jump(`L${block.dataset.line}`);
  } else if (plot) {
    const lines = plot.dataset.lines.split(",");
    const { left, width } = plot.getBoundingClientRect();
    jump(`L${lines[Math.min(lines.length - 1, Math.floor(((event.clientX - left) / width) * lines.length))]}`);
  } else if (row && !isDrag) {
    const name = lineOf(row.id) ? nameAt(event, row) : undefined;
    select(row.id, { name, scroll: false });
    if (name && event.detail === 2) {
      getSelection().removeAllRanges();
      KEYS.d();
    }
  }
});

addEventListener("hashchange", () => select(location.hash.slice(1)));
select(location.hash.slice(1));
if (!state.anchor && data.findings.some(({ severity, anchors }) => severity !== "note" && anchors.length)) stepFindings(false);
if (!state.anchor) KEYS.r(false);
if (!state.anchor) select(`L${data.functions[0]?.first ?? 1}`);
