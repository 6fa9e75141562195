// What every view uses. Text from the server goes only into text nodes, never into markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const sentence = ({ message }) => (/^[a-z]+ /.test(message) ? `Error: ${message}` : message);

// With `retry`, the message has a button that calls it.
export function complain(error, retry = null) {
  $("error-text").textContent = error ? sentence(error) : "";
  $("error").hidden = !error;
  $("retry").hidden = !retry;
  $("retry").onclick = retry;
  if (error) $("error").scrollIntoView({ block: "nearest" });
}

// An error is `passing` unless the server has said that the request itself is wrong.
export async function request(path, options) {
  const failure = (message, passing) => Object.assign(new Error(message), { passing });
  const response = await fetch(path, options).catch(() => {
    throw failure("the explorer does not answer. If it has stopped, run `tablebase serve`.", true);
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  const message = body.error ?? `the explorer failed, with status ${response.status}.`;
  throw failure(message, response.status >= 500);
}

export const json = async (path, options) => (await request(path, options)).json();

// The address holds the position, so that it can be shared and the Back button undoes.
export function addressOf(parts) {
  return `?${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
}

// Typed text outlives a reload. A browser may refuse to store it.
export function keep(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    onbeforeunload = (event) => event.preventDefault();
  }
}

export function kept(name, otherwise) {
  try {
    return JSON.parse(sessionStorage.getItem(name)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

// The second click of a double click does nothing.
export const once = (action) => (event) => {
  if (event.detail <= 1) action(event);
};
