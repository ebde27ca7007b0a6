// The page's own search, in the IR that is not folded away and in the sources. Case does not matter.
const search = { pattern: null, anchors: [] };

painters.push((row, mark) => {
  for (const match of search.pattern ? textOf(row).matchAll(search.pattern) : []) {
    mark(row.id === state.anchor ? "found" : "match", match.index, match.index + match[0].length);
  }
});

function findMatches() {
  const text = byId("search").value;
  search.pattern = text ? new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi") : null;
  const rows = text ? [...document.querySelectorAll(".listing section > div")] : [];
  search.anchors = rows.filter((row) => textOf(row).search(search.pattern) >= 0 && !isFolded(row)).map(({ id }) => id);
}

function countMatches() {
  const { pattern, anchors } = search;
  const at = anchors.indexOf(state.anchor);
  byId("matches").value = !pattern ? "" : at < 0 ? counted(anchors.length, "line") : `${at + 1} of ${anchors.length}`;
}
