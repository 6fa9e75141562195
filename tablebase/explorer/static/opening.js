// Pasted text and opened files. The server says which table holds them.

import { loading, show } from "./board.js";
import { $, addressOf, complain, json, keep, kept } from "./common.js";
import { state } from "./state.js";

const LARGEST = 4_000_000; // bytes, as the server's limit

let source = null;

async function open(body, name, game = "") {
  if (body.size > LARGEST) return complain(new Error("the file is over 4 MB. Use `tablebase label`."));
  const isLatest = loading();
  state.isOpening = true;
  let found;
  try {
    const query = addressOf({ dataset: state.place.dataset, name, game });
    found = await json(`api/open${query}`, { method: "POST", body });
  } catch (error) {
    found = { error: error.message };
  }
  if (!isLatest()) return;
  source = [body, name];
  const games = found.games ?? [];
  $("game").replaceChildren(...games.map((label, at) => new Option(`${at + 1}. ${label}`, at)));
  $("game").value = found.game;
  $("file-games").hidden = games.length < 2;
  if (!found.error) {
    await show(found, "push");
    return $("table").scrollIntoView({ block: "nearest" });
  }
  // The position that was on its way is still wanted.
  await show(state.place, "replace");
  complain(new Error(found.error));
}

$("paste").onsubmit = (event) => {
  event.preventDefault();
  if ($("paste-text").value.trim()) open(new Blob([$("paste-text").value]), "");
};
$("paste-text").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  $("paste").requestSubmit();
};
$("choose-file").onclick = () => $("file").click();
$("file").onchange = () => {
  const [file] = $("file").files;
  if (file) open(file, file.name);
  $("file").value = ""; // so that the same file can be opened again
};
$("game").onchange = () => open(...source, $("game").value);

for (const id of ["paste-text", "typed-moves"]) {
  $(id).value = kept(id, "");
  $(id).addEventListener("input", () => keep(id, $(id).value));
}
