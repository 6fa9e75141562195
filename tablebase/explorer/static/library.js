// The first page: a card for each dataset.

import { $, addressOf, element } from "./common.js";
import { state } from "./state.js";

function card({ name, title, headline, strength, error }) {
  const address = addressOf({ dataset: name });
  const picture = element("img", { src: `api/picture${address}`, alt: "", loading: "lazy" });
  picture.onerror = () => (picture.style.visibility = "hidden");
  const kind = strength === "weak" ? ", a proof" : "";
  const link = element(
    "a",
    { href: address },
    picture,
    element("h3", {}, title ?? name),
    element("p", { className: "name quiet" }, name + kind),
    element("p", {}, error ?? headline),
  );
  return element("li", {}, link);
}

export function listGames() {
  $("games").replaceChildren(...state.datasets.map(card));
}
