// The SQL view.

import { $, addressOf, complain, element, request } from "./common.js";

const FIRST_QUERY = {
  table: "SELECT value, sum(weight) AS positions\nFROM positions\nGROUP BY value\nORDER BY value",
  proof: "SELECT *\nFROM proof\nORDER BY ply\nLIMIT 100",
};

let datasets = [];
let running = new AbortController();

export async function prepare(known) {
  datasets = known;
  const questions = await (await request("api/questions")).json();
  $("question").append(...questions.map(({ name, title }) => new Option(`${name}: ${title}`, name)));
  $("question").onchange = () => {
    const chosen = questions.find(({ name }) => name === $("question").value);
    if (!chosen) return;
    $("sql").value = chosen.sql;
    run();
  };
}

export function reset(about) {
  if (["", ...Object.values(FIRST_QUERY)].includes($("sql").value)) {
    $("sql").value = FIRST_QUERY[about?.strength === "weak" ? "proof" : "table"];
  }
  running.abort();
  complain(null, "sql-error");
  $("result").hidden = true;
  $("status").textContent = "";
}

// Null if it failed, or if a later query has taken its place.
async function send(format) {
  running.abort();
  const { signal } = (running = new AbortController());
  const dataset = $("every").checked ? "*" : $("dataset").value;
  const body = JSON.stringify({ dataset, sql: $("sql").value, format });
  $("status").textContent = "Running…";
  try {
    const response = await request("api/sql", { method: "POST", body, signal });
    const answer = await (format === "csv" ? response.blob() : response.json());
    if (signal.aborted) return null;
    complain(null, "sql-error");
    $("status").textContent = "";
    return answer;
  } catch (error) {
    if (signal.aborted) return null;
    complain(error, "sql-error");
    $("status").textContent = "";
    $("result").hidden = true;
    return null;
  }
}

async function run() {
  const compared = $("every").checked;
  const answer = await send("json");
  if (!answer) return;
  const { columns, rows, truncated, notes } = answer;
  const align = (column) => (column.numeric ? "numeric" : "");
  const variant = columns.findIndex(({ name }) => name === "variant");
  const cell = (row) => (text, at) => {
    if (text === null) return element("td", { className: `null ${align(columns[at])}` }, "NULL");
    const shown = /^board(_\d+)?$/.test(columns[at].name) ? link(text, compared, row[variant]) : text;
    return element("td", { className: align(columns[at]) }, shown);
  };
  const head = element("tr", {}, ...columns.map((c) => element("th", { className: align(c) }, c.name)));
  const body = rows.map((row) => element("tr", {}, ...row.map(cell(row))));
  $("result").replaceChildren(element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
  $("result").hidden = false;
  const count = `${rows.length.toLocaleString("en")} ${rows.length === 1 ? "row" : "rows"}`;
  $("status").textContent = [truncated ? `The first ${count}; there are more.` : `${count}.`, ...notes].join(" ");
}

// Among several tables, only a column `variant` says whose board it is.
function link(board, compared, variant) {
  const dataset = compared ? datasets.find((about) => variant && about.variant === variant)?.name : $("dataset").value;
  return dataset ? element("a", { href: addressOf({ dataset, board }) }, board) : board;
}

async function download() {
  const blob = await send("csv");
  if (!blob) return;
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `${$("question").value || "query"}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

$("run").onclick = run;
$("download").onclick = download;
$("sql").oninput = () => ($("question").value = "");
$("sql").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
};
