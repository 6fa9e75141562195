// The page: choosing a dataset and a view, and following the address.

import { show } from "./board.js";
import { $, complain, json } from "./common.js";
import { listGames } from "./library.js";
import "./opening.js";
import * as sql from "./sql.js";
import { about, addressed, adopt, record, state } from "./state.js";

const TABS = ["library", "board", "sql"];

function turnTo(tab) {
  state.tab = tab;
  for (const name of TABS) {
    $(`${name}-view`).hidden = name !== tab;
    $(`tab-${name}`).ariaPressed = String(name === tab);
  }
  $("dataset").hidden = tab === "library";
  if (tab === "sql") sql.describe();
}

function describe() {
  const [{ dataset }, own] = [state.place, about()];
  const isProof = own?.strength === "weak";
  $("dataset").value = dataset;
  document.title = `${dataset} · tablebase`;
  for (const id of ["verdict", "rules", "notation"]) $(id).textContent = own?.[id] ?? "";
  $("opponent").textContent = `Play against the ${isProof ? "proof" : "table"}`;
  $("policy").options[0].text = isProof ? "by the proof" : "perfectly";
  $("proof-note").hidden = !isProof;
}

function open(given, how) {
  const dataset = given.dataset || state.place.dataset || state.datasets[0]?.name;
  const tab = TABS.includes(given.tab) ? given.tab : given.dataset ? "board" : "library";
  turnTo(tab);
  if (tab !== "library" || given.dataset) show({ ...given, dataset }, how);
}

function follow(event) {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault(); // a query's result stays, for its next board
  open(addressed(link), "push");
  scrollTo(0, 0);
}

function choose(tab) {
  complain(null);
  if (!state.place.dataset && tab !== "library") return open({ tab }, "push");
  turnTo(tab);
  record("push");
}

async function start() {
  try {
    state.datasets = await json("api/datasets");
    await sql.prepare();
  } catch (error) {
    return complain(error, start);
  } finally {
    $("starting").hidden = true;
  }
  complain(null);
  $("dataset").replaceChildren(...state.datasets.map(({ name }) => new Option(name, name)));
  listGames();
  adopt(addressed());
  open(addressed(), "replace");

  for (const tab of TABS) $(`tab-${tab}`).onclick = () => choose(tab);
  $("home").onclick = (event) => {
    event.preventDefault();
    choose("library");
  };
  $("dataset").onchange = () => show({ dataset: $("dataset").value }, "push");
  $("games").onclick = $("result").onclick = follow;
  // The settings belong to the player, and not to the position that Back returns to.
  onpopstate = () => open(addressed(), "replace");
}

addEventListener("dataset", describe);
start();
