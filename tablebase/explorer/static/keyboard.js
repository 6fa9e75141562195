// Moving about the board with the keyboard. One place is in the tab order, and arrows reach the others.

import { $ } from "./common.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const places = () => [...$("board").querySelectorAll("[role=button]")];

function centre(place) {
  const box = (place.querySelector(".target") ?? place).getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

function nearest([x, y], among, cost) {
  const costs = among.map((place) => cost(centre(place)[0] - x, centre(place)[1] - y));
  const least = Math.min(...costs);
  return least < Infinity ? among[costs.indexOf(least)] : undefined;
}

export function press(event, click) {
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
  } else if (event.key === "Enter" || event.key === " ") {
    if (!event.repeat) click(place.dataset.place);
  } else return;
  event.preventDefault();
}

// Call this before the board is drawn anew, and what it returns after.
export function holdFocus() {
  const focused = document.activeElement;
  const from = $("board").contains(focused) ? centre(focused) : null;
  const inList = ["moves", "history", "choices"].some((id) => $(id).contains(focused));
  return () => {
    const next = from ? nearest(from, places(), Math.hypot) : places()[0];
    next?.setAttribute("tabindex", "0");
    const button = document.querySelector("#choices button, #moves button") ?? $("undo");
    if (from || inList) ((from && next) || button).focus({ preventScroll: true });
  };
}
