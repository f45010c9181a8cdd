/** @file The home view: four cards that the server makes with the same tools as the chat's. */

import { element, part } from "../shell/dom.js";
import { currentView, onOpening } from "../shell/views.js";
import { onLanguageChange, say } from "../shell/words.js";
import { drawCard, replaceKeepingFocus } from "./message.js";
import { act } from "./taps.js";

/** @typedef {import("./message.js").Message} Message */

const SECTIONS = ["market", "portfolio", "watchlist", "deadlines"];

const cards = part("home-cards");
const refresh = part("home-refresh");

/** @type {Map<string, {message: Message | null, node: HTMLElement}>} */
const shown = new Map();

/** @param {Message[]} stored */
export function showHome(stored) {
  for (const section of SECTIONS) {
    const node = element(
      "div",
      { class: "card" },
      element("p", { class: "working" }, say("loading")),
    );
    shown.set(section, { message: null, node });
  }
  cards.replaceChildren(...Array.from(shown.values(), ({ node }) => node));
  for (const message of stored) receiveSection(message);
}

/** @param {Message} message */
export function receiveSection(message) {
  const known = shown.get(message.section ?? "");
  if (!known || (known.message && known.message.sequence >= message.sequence)) return;
  const node = drawCard(message);
  replaceKeepingFocus(known.node, node);
  Object.assign(known, { message, node });
}

/** Does nothing unless the view is being looked at. */
export async function refreshHome() {
  const isBusy = refresh.getAttribute("aria-busy") === "true";
  if (currentView() !== "home" || document.hidden || shown.size === 0 || isBusy) return;
  refresh.setAttribute("aria-busy", "true");
  await act("chat/home");
  refresh.removeAttribute("aria-busy");
}

refresh.addEventListener("click", refreshHome);
document.addEventListener("visibilitychange", refreshHome);
onOpening("home", refreshHome);
onLanguageChange(refreshHome);
