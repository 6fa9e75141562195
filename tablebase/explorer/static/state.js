// Where the page is: its tab, its position and the settings, and the address that holds them.

import { $, addressOf } from "./common.js";

const PLACE = ["dataset", "board", "moves", "record", "skipped", "komi"];

export const state = {
  datasets: [],
  tab: "library",
  // What was last asked for. It changes at once, while its answer may be slow.
  place: {},
  // Whether pasted text is on its way. It will be shown under the settings of that moment.
  isOpening: false,
};

export const about = (dataset = state.place.dataset) => state.datasets.find(({ name }) => name === dataset);
export const placeIn = (given) => Object.fromEntries(PLACE.map((name) => [name, given[name] ?? ""]));
export const addressed = (url = location) => Object.fromEntries(new URLSearchParams(url.search));

// Only those that differ from the default.
export function settings() {
  const policy = $("policy").selectedIndex ? $("policy").value : "";
  return { side: $("side").value, policy, values: $("values").checked ? "" : "no" };
}

export function adopt({ side, policy, values }) {
  $("side").value = ["0", "1"].includes(side) ? side : "";
  $("policy").value = policy;
  $("policy").selectedIndex = Math.max($("policy").selectedIndex, 0);
  $("values").checked = values !== "no";
}

// `how` is "push" or "replace".
export function record(how) {
  const tab = state.tab === "board" ? "" : state.tab;
  const address = state.place.dataset ? addressOf({ ...state.place, ...settings(), tab }) : "./";
  history[address === location.search ? "replaceState" : `${how}State`](null, "", address);
}

export function moveTo(place) {
  const isOther = place.dataset !== state.place.dataset;
  state.place = placeIn(place);
  if (isOther) dispatchEvent(new Event("dataset"));
}
