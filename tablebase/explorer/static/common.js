// What both views use. Text from the server goes only into text nodes, never into markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function complain(error) {
  const message = error?.message ?? "";
  $("error").textContent = /^[a-z]+ /.test(message) ? `Error: ${message}` : message;
  $("error").hidden = !error;
  if (error) $("error").scrollIntoView({ block: "nearest" });
}

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("the explorer has stopped. Start it again with `tablebase serve`.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `the explorer failed, with status ${response.status}.`);
}

// The address holds the position, so that it can be shared and the Back button undoes.
export function addressOf({ dataset, board, moves }) {
  const given = Object.entries({ dataset, board, moves }).filter(([, value]) => value);
  return `?${new URLSearchParams(given)}`;
}

export function addressed() {
  const given = new URLSearchParams(location.search);
  const [dataset, board, moves] = ["dataset", "board", "moves"].map((name) => given.get(name) ?? "");
  return { dataset, board, moves };
}
