// The rows of the listings, their colours and their scrolling. Text is only ever set as text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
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
// The selected row's id, and the line of IR that the other panes speak of.
const state = { anchor: "", line: 0, name: null, finding: -1 };

function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}
const link = (parent, text, anchor) => Object.assign(add(parent, "a", text), { href: `#${anchor}` });
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const lineOf = (anchor) => Number(anchor.match(/^L(\d+)$/)?.[1] ?? 0);
const textOf = (row) => row.lastChild.textContent;
const isFolded = (row) => !byId("unfolded").checked && row.closest(".debug") !== null;
const functionAt = (line) => data.functions.find(({ first, last }) => first <= line && line <= last);

function* tokensOf(row) {
  for (const match of textOf(row).matchAll(TOKENS)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    yield { kind, text: match[0], start: match.index, end: match.index + match[0].length };
  }
}

// Colours are highlights, not elements: the browser's own search keeps its place only if the text
// stays as it is. They are made for the chunks in sight, so that a large file opens at once.
const painters = [];
const inSight = new Set();
function paint() {
  if (!CSS.highlights) return;
  const marks = {};
  for (const section of inSight) {
    for (const row of section.querySelectorAll(":scope > div")) {
      const node = row.lastChild.firstChild;
      const mark = (kind, startOffset, endOffset) =>
        (marks[kind] ??= new Highlight()).add(
          new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }),
        );
      if (node) for (const painter of painters) painter(row, mark);
    }
  }
  CSS.highlights.clear();
  for (const [kind, highlight] of Object.entries(marks)) CSS.highlights.set(kind, highlight);
}
const sight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
  paint();
});
for (const section of document.querySelectorAll(".listing section")) sight.observe(section);

function makeCurrent(scope, element) {
  scope.querySelector(".current")?.classList.remove("current");
  element?.classList.add("current");
}

// Scrolls one pane until all from `first` to `last` shows, or as much of its start as fits.
function reveal(pane, first, last = first) {
  const outer = pane.getBoundingClientRect();
  const { top, left, right } = first.getBoundingClientRect();
  const bottom = last.getBoundingClientRect().bottom;
  if (top < outer.top || bottom > outer.top + pane.clientHeight) {
    pane.scrollTop += top - outer.top - Math.max(0, (pane.clientHeight - (bottom - top)) / 2);
  }
  if (left < outer.left || right > outer.left + pane.clientWidth) {
    pane.scrollLeft += (left + right - pane.clientWidth) / 2 - outer.left;
  }
}

// With the findings under it. Chunks get their true height only once in sight, so it tries again.
function revealRow(row, frames = 4) {
  if (!row.matches(".current")) return;
  let last = row;
  for (let next = row.nextElementSibling; next?.matches("aside"); next = next.nextElementSibling) {
    if (next.offsetHeight) last = next;
    if (next.id === `F${state.finding}`) break;
  }
  const pane = row.closest(".listing");
  const isTall = last.getBoundingClientRect().bottom - row.getBoundingClientRect().top > pane.clientHeight;
  reveal(pane, isTall && last !== row ? last : row, last);
  if (frames) requestAnimationFrame(() => revealRow(row, frames - 1));
}
