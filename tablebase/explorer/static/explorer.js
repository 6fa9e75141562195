// The page: choosing a dataset and a view, and following the address.

import { adopt, show } from "./board.js";
import { $, complain, request } from "./common.js";
import * as sql from "./sql.js";

let datasets = [];
let current = null;

function turnTo(tab) {
  for (const name of ["board", "sql"]) {
    $(`${name}-view`).hidden = name !== tab;
    $(`tab-${name}`).ariaPressed = String(name === tab);
  }
}

const addressed = (url = location) => Object.fromEntries(new URLSearchParams(url.search));

function describe(dataset) {
  if (dataset === current) return;
  const about = datasets.find(({ name }) => name === dataset);
  current = $("dataset").value = dataset;
  document.title = `${dataset} · tablebase`;
  for (const id of ["verdict", "rules", "notation"]) $(id).textContent = about?.[id] ?? "";
  if (!$("every").checked) sql.reset(about);
}

function open(given, record) {
  const dataset = given.dataset || datasets[0]?.name || "";
  describe(dataset);
  adopt(given);
  return show({ dataset, board: given.board, moves: given.moves }, record);
}

$("tab-board").onclick = () => turnTo("board");
$("tab-sql").onclick = () => {
  turnTo("sql");
  complain(null);
};
$("dataset").onchange = () => open({ dataset: $("dataset").value }, "push");
addEventListener("table", ({ detail }) => describe(detail));
onpopstate = ({ state }) => {
  turnTo(state ?? "board");
  open(addressed(), null);
};
$("result").onclick = (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault(); // the result stays, for the next board
  history.replaceState("sql", "");
  turnTo("board");
  open(addressed(link), "push");
};

try {
  datasets = await (await request("api/datasets")).json();
  $("dataset").append(...datasets.map(({ name }) => new Option(name, name)));
  await Promise.all([open(addressed(), "replace"), sql.prepare(datasets)]);
} catch (error) {
  complain(error);
}
