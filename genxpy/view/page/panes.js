// Keeps the list of functions, the plot, the graph and the source on the selected line.
function showPanel(id, index) {
  const [shown, wanted] = [byId(id).querySelector(":scope > :not([hidden])"), byId(id).children[index]];
  shown.hidden = true;
  wanted.hidden = false;
  return wanted;
}

function showFunction(home, line) {
  const index = data.functions.indexOf(home);
  const [graph, plot] = [showPanel("graphs", index), showPanel("plots", index).querySelector("svg")];
  makeCurrent(byId("functions"), byId("functions").children[index]);
  reveal(byId("functions"), byId("functions").children[index]);
  const block = [...graph.querySelectorAll("g")].find(({ dataset }) => dataset.line - 1 <= line && line <= dataset.last);
  makeCurrent(byId("graphs"), block);
  for (const edge of graph.querySelectorAll(".near")) edge.classList.remove("near");
  for (const edge of graph.querySelectorAll(`[data-ends~="${block?.dataset.line}"]`)) edge.classList.add("near");
  if (block) reveal(byId("graphs"), block);
  const column = plot.dataset.lines.split(",").filter((first) => first < line).length;
  plot.querySelector(".cursor").setAttribute("transform", `translate(${column + 0.5})`);
}

const placeAnchor = ([file, line]) => `S${file}.${line}`;
const placeOf = (line) => data.places[data.lines[line]?.[3]];
const placeByAnchor = new Map(data.places.map((place) => [placeAnchor(place), place]));
// The lines of IR that a row of the source became.
const linesFrom = (anchor) => placeByAnchor.get(anchor)?.[2] ?? [];

function showSource(anchor) {
  const row = anchor ? byId(anchor) : null;
  makeCurrent(byId("sources"), row);
  for (const old of byId("code").querySelectorAll(".kin")) old.classList.remove("kin");
  if (!row) return;
  for (const line of linesFrom(anchor)) byId(`L${line}`).classList.add("kin");
  showPanel("sources", (byId("files").selectedIndex = parseInt(anchor.slice(1), 10)));
  revealRow(row);
}

byId("files").addEventListener("change", ({ target }) => {
  const first = showPanel("sources", target.selectedIndex).querySelector(".linked");
  first?.scrollIntoView({ block: "center" });
  target.blur();
});
