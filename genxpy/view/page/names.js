// Where a name is defined and used. A local name belongs to its function alone.
painters.push((row, mark) => {
  const line = lineOf(row.id);
  const { name } = state;
  for (const token of line ? tokensOf(row) : []) {
    mark(token.kind, token.start, token.end);
    if (name && spelling(token) === name.text && name.first <= line && line <= name.last) {
      mark("same", token.start, token.end);
    }
  }
});

const spelling = ({ kind, text }) => (kind === "label" ? `%${text.slice(0, -1)}` : text);
const isName = ({ kind }) => kind === "local" || kind === "global" || kind === "label";

function definedBy(row) {
  const text = textOf(row);
  const names = [...tokensOf(row)].filter(isName);
  if (/^(define|declare)\b/.test(text)) return names.find(({ kind }) => kind === "global")?.text;
  const [first] = names;
  const defines = first && !text.slice(0, first.start).trim() && (first.kind === "label" || text.startsWith(" =", first.end));
  return defines ? spelling(first) : undefined;
}

function lookUp(text, first, last) {
  const name = { text, first, last, definition: 0, uses: [] };
  for (let line = first, row; line <= last && (row = byId(`L${line}`)); line++) {
    if (!textOf(row).includes(text.slice(1))) continue;
    const count = [...tokensOf(row)].filter((token) => spelling(token) === text).length;
    const isParameter = line === first && last !== Infinity && count > 0;
    const defines = !name.definition && count > 0 && (isParameter || definedBy(row) === text);
    if (defines) name.definition = line;
    if (count > Number(defines) && !row.closest(".debug")) name.uses.push(line);
  }
  return name;
}

// A name with % that its function does not define is a type's.
function markName(text, line) {
  const home = text?.startsWith("%") && functionAt(line);
  const local = home && lookUp(text, home.first, home.last);
  state.name = !text ? null : local?.definition ? local : lookUp(text, 1, Infinity);
}

function nameAt({ clientX, clientY }, row) {
  const caret = document.caretPositionFromPoint?.(clientX, clientY);
  if (caret?.offsetNode.parentNode !== row.lastChild) return undefined;
  const token = [...tokensOf(row)].find((t) => isName(t) && t.start <= caret.offset && caret.offset <= t.end);
  return token && spelling(token);
}
