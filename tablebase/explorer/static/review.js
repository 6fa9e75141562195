// Stepping through a game's record, with its mistakes marked.

import { $ } from "./common.js";
import { state } from "./state.js";

const counted = (number, one, many) => `${number} ${number === 1 ? one : many}`;

function overview({ history }, { skipped, komi }) {
  const mistakes = history.filter(({ mistake }) => mistake).length;
  const from = Number(skipped) ? `The tables take this game up after ${counted(Number(skipped), "ply", "plies")}.` : "";
  const found = mistakes ? `${counted(mistakes, "move", "moves")} made a player's result worse.` : "No move changed the result.";
  const points = Number(komi) ? `That counts the komi of ${komi}, which the margins leave out.` : "";
  return $("values").checked ? [from, found, points] : [from];
}

function remark(view, place) {
  if (!view.in_record) return ["You have left the game as it was played."];
  const [last, next] = [view.history[view.played.length - 1], view.history[view.played.length]];
  const said = view.played.length ? [] : overview(view, place);
  if (last?.mistake) said.push(`${last.move} was a mistake: it ${last.mistake}.`);
  if (!next) return [...said, "The record ends here."];
  return [...said, `Next came ${next.move}${next.mistake ? `, which ${next.mistake}` : ""}.`];
}

// The ply that each button goes to, or -1. One stops before a mistake, where better moves show.
function stops(view, moves, here) {
  const mistakes = view.history.flatMap((entry, at) => (entry.mistake && at !== here ? [at] : []));
  return {
    previous: here - 1,
    next: here < moves.length ? here + 1 : -1,
    "next-mistake": mistakes.find((at) => at > here) ?? mistakes[0] ?? -1,
    rejoin: view.played.findIndex((move, at) => move !== moves[at]),
  };
}

export function render(view, place, go) {
  $("review").hidden = !place.record;
  if (!place.record) return;
  const moves = place.record.split(" ");
  for (const [id, ply] of Object.entries(stops(view, moves, view.played.length))) {
    $(id).hidden = (id === "rejoin") === view.in_record;
    $(id).ariaDisabled = String(ply < 0);
    $(id).onclick = () => {
      // From where the last press is going, so that quick presses add up.
      const wanted = stops(view, moves, state.place.moves.split(" ").filter(Boolean).length)[id];
      if (wanted >= 0) go(moves.slice(0, wanted), "replace");
    };
  }
  $("remark").textContent = remark(view, place).join(" ").trim();
}
