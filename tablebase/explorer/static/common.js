// What both views use. Text from the server goes only into text nodes, never into markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function complain(error, where = "error") {
  const message = error?.message ?? "";
  $(where).textContent = /^[a-z]+ /.test(message) ? `Error: ${message}` : message;
  $(where).hidden = !error;
  if (error) $(where).scrollIntoView({ block: "nearest" });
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
export function addressOf(parts) {
  return `?${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
}
