// The board view. The server draws the board and says what each click does.

import { $, addressOf, complain, element, json, keep, once } from "./common.js";
import { holdFocus, press } from "./keyboard.js";
import * as review from "./review.js";
import { moveTo, record, settings, state } from "./state.js";

const REPLY_PAUSE = 350; // milliseconds, so that a player sees their own move first
const RETRY_PAUSES = [300, 1000, 3000];

let view = null;
let shown = null; // the place that `view` is of
let picked = [];
let latest = 0;
let playing = null; // typed moves that are on their way

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const busy = () => !view || $("board").ariaBusy === "true";
const tablesTurn = () => !view.terminal && !view.in_record && $("side").value === String(view.turn);

// Shows that something is on its way. The result tells whether that is still the latest wish.
export function loading(saying = "Loading…") {
  const ticket = ++latest;
  state.isOpening = false;
  $("board").ariaBusy = "true";
  $("loading").textContent = saying;
  $("loading").hidden = false;
  return () => ticket === latest;
}

function settle() {
  $("board").ariaBusy = "false";
  $("loading").hidden = true;
}

async function fetchView(query, isLatest) {
  for (const wait of RETRY_PAUSES) {
    try {
      return await json(`api/view?${query}`);
    } catch (error) {
      if (!error.passing || !isLatest()) throw error;
      $("loading").textContent = "No answer. Trying again…";
      await pause(wait);
    }
  }
  return json(`api/view?${query}`);
}

// `how` the address changes: "push" or "replace". The result tells whether it is shown.
export async function show(place, how = "push", clicks = []) {
  const isLatest = loading();
  if (place.dataset !== shown?.dataset) blank();
  moveTo(place);
  const query = new URLSearchParams(addressOf({ ...state.place, ...settings() }));
  for (const name of clicks) query.append("picked", name);
  let found;
  try {
    found = await fetchView(query, isLatest);
  } catch (error) {
    if (isLatest()) fail(error, () => show(place, how, clicks));
    return false;
  }
  if (!isLatest()) return false;
  [view, picked] = [found, clicks];
  // A board with other material is in another table.
  moveTo({ ...place, dataset: view.dataset, moves: view.played.join(" ") });
  shown = state.place;
  record(how);
  complain(null);
  render();
  if (tablesTurn()) reply();
  else settle();
  return true;
}

function fail(error, retry) {
  if (shown) moveTo(shown);
  // Until its reply has come, nobody may move for the other side.
  if (view && tablesTurn()) $("loading").hidden = true;
  else settle();
  complain(error, error.passing ? retry : null);
}

async function reply() {
  const isLatest = loading("Thinking…");
  await pause(REPLY_PAUSE);
  if (isLatest()) go([...view.played, view.reply], "replace");
}

function blank() {
  [view, shown, picked] = [null, null, []];
  const parts = ["headline", "board", "choices", "moves", "history", "legend", "current"];
  for (const id of parts) $(id).replaceChildren();
  $("moves-title").textContent = "Moves";
  $("review").hidden = $("key").hidden = true;
}

const go = (moves, how) => show({ ...shown, moves: moves.join(" ") }, how);
const play = (move) => move && !busy() && go([...view.played, move]);
const pick = (clicks) => show(shown, "replace", clicks);

function click(name) {
  if (busy()) return;
  if (picked.includes(name) && !(name in view.clicks)) pick([]);
  else if (view.clicks[name]) play(view.clicks[name]);
  else pick([...picked, name]);
}

function undo() {
  if (!view) return;
  if (picked.length) return pick([]);
  const isYours = ({ turn }) => view.in_record || String(turn) !== $("side").value;
  const last = view.history.slice(0, view.played.length).findLastIndex(isYours);
  if (last >= 0) go(view.played.slice(0, last));
}

function render() {
  const restoreFocus = holdFocus();
  const hasValues = $("values").checked;
  $("headline").textContent = view.headline;
  $("board").replaceChildren(new DOMParser().parseFromString(view.svg, "image/svg+xml").documentElement);
  $("choices").replaceChildren(...view.buttons.map(choiceButton));
  const dots = hasValues || !Object.keys(view.clicks).length ? "" : "Dots mark where you can click.";
  $("legend").textContent = [view.sides, view.clicking, dots].join(" ").trim();
  $("key").hidden = !hasValues;
  const kinds = { plain: !view.scored, scored: view.scored, bounded: view.bounded };
  for (const [kind, applies] of Object.entries(kinds)) {
    for (const entry of $("key").querySelectorAll(`.${kind}`)) entry.hidden = !applies;
  }
  $("moves-title").textContent = picked.length ? "Finish the move" : `Moves (${view.moves.length})`;
  $("moves").replaceChildren(...view.moves.map(moveItem));
  $("moves").scrollTop = 0;
  $("history").replaceChildren(...view.history.map(historyItem));
  $("current").textContent = view.board;
  $("undo").ariaDisabled = String(!view.played.length && !picked.length);
  $("restart").ariaDisabled = String(!view.played.length && !picked.length && !shown.board);
  $("best").ariaDisabled = String(!view.best);
  view.players.forEach((name, at) => ($("side").options[at + 1].text = name));
  review.render(view, shown, go);
  restoreFocus();
  // The clicks fit several moves, as in a promotion, so the buttons must decide.
  if (picked.length && !Object.keys(view.clicks).length) {
    document.querySelector("#choices button, #moves button")?.focus();
  }
}

function badge({ text, tone, best }) {
  if (!text) return "";
  const mark = text.replace(">=", "≥").replace("<=", "≤").replace("-", "−");
  return element("b", { className: `badge ${tone} ${best ? "best" : ""}`, ariaHidden: "true" }, mark);
}

// For a move that no further click on the board can make.
function choiceButton(option) {
  const { move, words } = option;
  const isWord = /^[a-z]{3,}$/.test(move);
  const name = isWord ? move[0].toUpperCase() + move.slice(1) : move;
  const label = picked.length && view.buttons.length === 1 ? "End the move here" : name;
  return element("button", { onclick: once(() => play(move)), title: words ?? "" }, badge(option), label);
}

function moveItem(option) {
  const parts = [badge(option), element("span", { className: "name" }, option.move)];
  if (option.words) parts.push(element("span", { className: "quiet" }, option.words));
  return element("li", {}, element("button", { onclick: once(() => play(option.move)) }, ...parts));
}

function historyItem({ move, number, mistake }, at) {
  const before = element("span", { className: "quiet" }, number);
  const onclick = () => go(view.history.slice(0, at + 1).map((entry) => entry.move));
  const title = mistake ? `A mistake: it ${mistake}` : "Go to here";
  const button = element("button", { onclick, title }, before, move, mistake ? "?" : "");
  button.classList.toggle("mistake", Boolean(mistake));
  if (view.in_record && at === view.played.length - 1) button.ariaCurrent = "step";
  return element("li", {}, button);
}

async function share() {
  try {
    await navigator.clipboard.writeText(location.href);
    $("share").textContent = "Copied";
    setTimeout(() => ($("share").textContent = "Copy link"), 1500);
  } catch {
    prompt("The address of this position:", location.href);
  }
}

$("board").onclick = once((event) => {
  const place = event.target.closest("[data-place]");
  if (place) click(place.dataset.place);
  else if (picked.length && !busy()) pick([]);
});
$("board").onkeydown = (event) => press(event, click);
$("undo").onclick = undo;
// A second press leaves a pasted board for the game's own start.
$("restart").onclick = () => (view?.played.length ? go([]) : show({ dataset: state.place.dataset }));
$("best").onclick = once(() => play(view?.best));
$("share").onclick = share;
$("close-review").onclick = () => show({ ...shown, record: "" });
document.onkeydown = (event) => {
  if (state.tab !== "board" || event.target.closest("input, textarea, select")) return;
  if (event.key === "Backspace" || (event.key === "Escape" && picked.length)) undo();
  const step = { ArrowLeft: "previous", ArrowRight: "next" }[event.key];
  if (step && view?.in_record && !event.altKey && !event.defaultPrevented) $(step).click();
};
for (const id of ["side", "policy", "values"]) {
  $(id).onchange = () => state.isOpening || show(state.place, "replace");
}
$("typed").onsubmit = async (event) => {
  event.preventDefault();
  const typed = $("typed-moves").value;
  if (typed === playing) return; // a second press
  playing = typed;
  const isShown = await show({ ...state.place, moves: `${state.place.moves} ${typed}` });
  playing = null;
  if (!isShown || $("typed-moves").value !== typed) return;
  $("typed-moves").value = "";
  keep("typed-moves", "");
};
