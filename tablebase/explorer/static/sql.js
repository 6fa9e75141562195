// The SQL view. Each question has a text of its own, so choosing another loses nothing.

import { $, addressOf, element, json, keep, kept, request, sentence } from "./common.js";
import { about, state } from "./state.js";

const FIRST_QUERY = {
  table: "SELECT value, sum(weight) AS positions\nFROM positions\nGROUP BY value\nORDER BY value",
  proof: "SELECT *\nFROM proof\nORDER BY ply\nLIMIT 100",
};

// By question, with "" for the user's own: the text where it is edited, and the parameters.
const drafts = kept("drafts", { question: "", every: false, texts: {}, parameters: {} });
let questions = [];
let running = new AbortController();
let described = null;

const chosen = () => questions.find(({ name }) => name === drafts.question);
const scope = () => ($("every").checked ? "*" : state.place.dataset);
const parameters = () => (drafts.parameters[drafts.question] ??= {});

function original() {
  const isProof = about()?.strength === "weak" && !$("every").checked;
  return chosen()?.sql ?? FIRST_QUERY[isProof ? "proof" : "table"];
}

export async function prepare() {
  questions = await json("api/questions");
  $("question").length = 1;
  $("question").append(...questions.map(({ name, title }) => new Option(`${name}: ${title}`, name)));
  $("question").value = drafts.question = chosen()?.name ?? "";
  $("every").checked = drafts.every;
  showDraft();
}

function showDraft() {
  $("sql").value = drafts.texts[drafts.question] ?? original();
  $("parameters").replaceChildren(...(chosen()?.parameters ?? []).map(field));
  save();
}

function save() {
  $("revert").hidden = !chosen() || !(drafts.question in drafts.texts);
  keep("drafts", drafts);
}

function field({ name, takes, meaning }) {
  const options = ["", ...takes.split("|")].map((word) => new Option(word || "default", word));
  const input = takes === "N" ? element("input", { inputMode: "numeric" }) : element("select", {}, ...options);
  input.value = parameters()[name] ?? "";
  input.oninput = () => {
    parameters()[name] = input.value;
    save();
    forget();
  };
  input.onkeydown = (event) => {
    if (event.key === "Enter") run();
  };
  return element("label", {}, element("span", {}, element("b", {}, name), ` ${meaning}`), input);
}

// A result goes as soon as anything that it was run with changes.
function forget(saying = "") {
  running.abort();
  $("result").hidden = $("sql-error").hidden = $("stop").hidden = true;
  $("status").textContent = saying;
}

export async function describe() {
  const dataset = scope();
  if (state.tab !== "sql" || !dataset || dataset === described) return;
  described = dataset;
  $("schema").replaceChildren("Loading…");
  const parts = await json(`api/columns${addressOf({ dataset })}`).then(
    (views) => views.map(viewItem),
    (error) => [sentence(error)],
  );
  if (dataset === described) $("schema").replaceChildren(...parts);
}

function viewItem({ name, columns }, at) {
  const entries = columns.flatMap((column) => [
    element("dt", { className: "name" }, column.name),
    element("dd", { className: "quiet" }, column.meaning.replaceAll("`", "")),
  ]);
  return element("details", { open: !at }, element("summary", { className: "name" }, name), element("dl", {}, ...entries));
}

// Null if it failed, was stopped, or has given way to a later query.
async function send(format) {
  forget("Running…");
  const { signal } = (running = new AbortController());
  const params = Object.fromEntries(Object.entries(parameters()).filter(([, value]) => value.trim()));
  const body = JSON.stringify({ dataset: scope(), sql: $("sql").value, format, params });
  $("stop").hidden = false;
  try {
    const response = await request("api/sql", { method: "POST", body, signal });
    const notes = decodeURIComponent(response.headers.get("x-notes") ?? "");
    const answer = format === "csv" ? { blob: await response.blob(), notes } : await response.json();
    if (signal.aborted) return null;
    forget();
    return answer;
  } catch (error) {
    if (!signal.aborted) fail(error);
    return null;
  }
}

function fail(error) {
  forget();
  $("sql-error").textContent = sentence(error);
  $("sql-error").hidden = false;
  $("sql-error").scrollIntoView({ block: "nearest" });
  const [, line, column] = error.message.match(/^Parser Error.*, at line (\d+), column (\d+):/) ?? [];
  if (!line) return;
  const lines = $("sql").value.split("\n");
  const before = [...lines.slice(0, line - 1), [...lines[line - 1]].slice(0, column - 1).join("")];
  const at = before.join("\n").length;
  $("sql").focus();
  $("sql").setSelectionRange(at, at + $("sql").value.slice(at).match(/^\S*/)[0].length);
}

async function run() {
  const sql = $("sql").value;
  const answer = await send("json");
  if (!answer) return;
  const { columns, rows, truncated, notes } = answer;
  const align = (column) => (column.numeric ? "numeric" : "");
  const variant = columns.findIndex(({ name }) => name === "variant");
  const cell = (row) => (text, at) => {
    if (text === null) return element("td", { className: `null ${align(columns[at])}` }, "NULL");
    const shown = /^board(_\d+)?$/.test(columns[at].name) ? link(text, row[variant]) : text;
    return element("td", { className: align(columns[at]) }, shown);
  };
  const head = element("tr", {}, ...columns.map((c) => element("th", { className: align(c) }, c.name)));
  const body = rows.map((row) => element("tr", {}, ...row.map(cell(row))));
  $("result").replaceChildren(element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
  $("result").hidden = false;
  const count = `${rows.length.toLocaleString("en")} ${rows.length === 1 ? "row" : "rows"}`;
  const source = $("every").checked ? "the tables" : scope();
  const said = truncated ? `The first ${count} from ${source}; there are more.` : `${count} from ${source}.`;
  $("status").textContent = [said, ...notes].join(" ");
  $("result").classList.remove("stale");
  if ($("sql").value !== sql) markStale();
}

function markStale() {
  $("result").classList.add("stale");
  $("status").textContent = "The query has changed since this result.";
}

// Among several tables, only a column `variant` says whose board it is.
function link(board, variant) {
  const named = state.datasets.find((own) => variant && own.variant === variant);
  const dataset = $("every").checked ? named?.name : scope();
  return dataset ? element("a", { href: addressOf({ dataset, board }) }, board) : board;
}

async function download() {
  const wasShown = !$("result").hidden && !$("result").classList.contains("stale");
  const answer = await send("csv");
  if (!answer) return;
  $("result").hidden = !wasShown;
  $("status").textContent = `Downloaded. ${answer.notes}`;
  const href = URL.createObjectURL(answer.blob);
  element("a", { href, download: `${drafts.question || "query"}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function rescope() {
  forget();
  showDraft();
  describe();
}

$("run").onclick = run;
$("stop").onclick = () => forget("Stopped.");
$("download").onclick = download;
$("question").onchange = () => {
  drafts.question = $("question").value;
  rescope();
  if (chosen()) run();
};
$("every").onchange = () => {
  drafts.every = $("every").checked;
  rescope();
};
$("revert").onclick = () => {
  delete drafts.texts[drafts.question];
  rescope();
};
$("sql").oninput = () => {
  drafts.texts[drafts.question] = $("sql").value;
  save();
  if (!$("result").hidden) markStale();
};
$("sql").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
};
addEventListener("dataset", () => {
  if (!$("every").checked) rescope();
});
