// The board view. The server draws the board and says what each click does.

import { $, addressOf, complain, element, request } from "./common.js";

const REPLY_PAUSE = 350; // milliseconds, so that a player sees their own move first
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let position = null;
let view = null;
let picked = [];
let latest = 0;

const played = () => view.history.map((entry) => entry.move);
const tablesTurn = () => !view.terminal && $("side").value === String(view.turn);
const busy = () => !view || $("board").ariaBusy === "true";
const places = () => [...$("board").querySelectorAll("[role=button]")];

// Only those that differ from the default.
function settings() {
  const policy = $("policy").selectedIndex ? $("policy").value : "";
  return { side: $("side").value, policy, values: $("values").checked ? "" : "no" };
}

export function adopt({ side, policy, values }) {
  $("side").value = ["0", "1"].includes(side) ? side : "";
  $("policy").value = policy;
  $("policy").selectedIndex = Math.max($("policy").selectedIndex, 0);
  $("values").checked = values !== "no";
}

// `record` is how the address changes: "push", "replace" or not at all.
export async function show(wanted, record = "push", clicks = []) {
  const ticket = ++latest;
  const query = new URLSearchParams(addressOf({ ...wanted, ...settings() }));
  for (const name of clicks) query.append("picked", name);
  $("board").ariaBusy = "true";
  let found;
  try {
    found = await (await request(`api/view?${query}`)).json();
  } catch (error) {
    if (ticket !== latest) return;
    if (wanted.dataset !== position?.dataset) blank(wanted.dataset);
    $("board").ariaBusy = "false";
    complain(error);
    return;
  }
  if (ticket !== latest) return;
  [view, picked] = [found, clicks];
  position = { ...wanted, dataset: view.dataset, moves: played().join(" ") };
  // A board with other material is in another table.
  if (view.dataset !== wanted.dataset) dispatchEvent(new CustomEvent("table", { detail: view.dataset }));
  if (record) history[`${record}State`](null, "", addressOf({ ...position, ...settings() }));
  complain(null);
  render();
  if (!tablesTurn()) $("board").ariaBusy = "false";
  else setTimeout(() => ticket === latest && go([...played(), view.reply], "replace"), REPLY_PAUSE);
}

function blank(dataset) {
  [position, view] = [{ dataset, board: "", moves: "" }, null];
  for (const id of ["headline", "board", "moves", "history", "legend"]) $(id).replaceChildren();
}

const go = (moves, record) => show({ ...position, moves: moves.join(" ") }, record);
const play = (move) => move && !busy() && go([...played(), move]);

function click(name) {
  if (busy()) return;
  if (picked.includes(name) && !(name in view.clicks)) show(position, null, []);
  else if (view.clicks[name]) play(view.clicks[name]);
  else show(position, null, [...picked, name]);
}

function undo() {
  if (!view) return;
  if (picked.length) return show(position, null);
  const last = view.history.findLastIndex((entry) => String(entry.turn) !== $("side").value);
  if (last >= 0) go(played().slice(0, last));
}

function render() {
  const focused = document.activeElement;
  const from = $("board").contains(focused) ? centre(focused) : null;
  const inList = $("moves").contains(focused) || $("history").contains(focused);
  $("headline").textContent = view.headline;
  $("legend").textContent = view.legend;
  $("board").replaceChildren(new DOMParser().parseFromString(view.svg, "image/svg+xml").documentElement);
  $("moves-title").textContent = picked.length ? "Finish the move" : `Moves (${view.moves.length})`;
  $("moves").replaceChildren(...view.moves.map(moveItem));
  $("moves").scrollTop = 0;
  $("history").replaceChildren(...view.history.map(historyItem));
  $("paste-board").value = view.board;
  $("paste-moves").value = "";
  $("paste-board").rows = view.board.split("\n").length;
  $("undo").ariaDisabled = String(!view.history.length && !picked.length);
  $("restart").ariaDisabled = String(!view.history.length && !picked.length && !position.board);
  $("best").ariaDisabled = String(!view.best);
  view.players.forEach((name, at) => ($("side").options[at + 1].text = name));

  // One place is in the tab order, and the arrow keys reach the others.
  const next = from ? nearest(from, places(), Math.hypot) : places()[0];
  next?.setAttribute("tabindex", "0");
  if (from || inList) ((from && next) || $("moves").querySelector("button") || $("undo")).focus({ preventScroll: true });
  // The clicks fit several moves, as in a promotion, so the list must decide.
  if (picked.length && !Object.keys(view.clicks).length) $("moves").querySelector("button")?.focus();
}

function moveItem({ move, text, tone, words, best }) {
  const parts = [element("span", { className: "name" }, move)];
  if (text) {
    const shown = text.replace(">=", "≥").replace("<=", "≤").replace("-", "−");
    parts.unshift(element("span", { className: `badge ${tone} ${best ? "best" : ""}`, ariaHidden: "true" }, shown));
    parts.push(element("span", { className: "quiet" }, words));
  }
  return element("li", {}, element("button", { onclick: () => play(move) }, ...parts));
}

function historyItem({ move, number }, at) {
  const before = element("span", { className: "quiet" }, number);
  const onclick = () => go(played().slice(0, at + 1));
  return element("li", {}, element("button", { onclick, title: "Go back to here" }, before, move));
}

function centre(place) {
  const box = (place.querySelector(".target") ?? place).getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

function nearest([x, y], among, cost) {
  const costs = among.map((place) => cost(centre(place)[0] - x, centre(place)[1] - y));
  const least = Math.min(...costs);
  return least < Infinity ? among[costs.indexOf(least)] : undefined;
}

function press(event) {
  const place = event.target.closest("[data-place]");
  if (!place || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in STEPS) {
    const [right, down] = STEPS[event.key];
    const next = nearest(centre(place), places(), (dx, dy) => {
      const ahead = dx * right + dy * down;
      return ahead > 1 ? ahead + 3 * Math.abs(dx * down + dy * right) : Infinity;
    });
    if (next) {
      place.setAttribute("tabindex", "-1");
      next.setAttribute("tabindex", "0");
      next.focus();
    }
  } else if (event.key === "Enter" || event.key === " ") click(place.dataset.place);
  else return;
  event.preventDefault();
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

$("board").onclick = (event) => {
  const place = event.target.closest("[data-place]");
  if (place) click(place.dataset.place);
  else if (picked.length && !busy()) show(position, null);
};
$("board").onkeydown = press;
$("undo").onclick = undo;
// A second press leaves a pasted board for the game's own start.
$("restart").onclick = () => (view?.history.length ? go([]) : show({ dataset: position.dataset }));
document.onkeydown = (event) => {
  if ($("board-view").hidden || event.target.closest("input, textarea, select")) return;
  if (event.key === "Backspace" || (event.key === "Escape" && picked.length)) undo();
};
$("paste-board").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  $("paste").requestSubmit();
};
$("best").onclick = () => play(view?.best);
$("share").onclick = share;
for (const id of ["side", "policy", "values"]) $(id).onchange = () => show(position, "replace");
$("paste").onsubmit = (event) => {
  event.preventDefault();
  const [board, moves] = [$("paste-board").value.trim(), $("paste-moves").value];
  // An unchanged board means "from here", which keeps the game so far.
  if (board === view?.board) go([...played(), moves]);
  else show({ dataset: position.dataset, board, moves });
};
