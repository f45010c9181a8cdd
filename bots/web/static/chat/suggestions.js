/** @file Examples for an empty chat, and commands and symbols to complete what is being typed. */

import { failure, request, retrying } from "../shell/api.js";
import { button, element, find, icon, part } from "../shell/dom.js";
import { announce } from "../shell/notices.js";
import { language, say } from "../shell/words.js";
import { send } from "./sending.js";

/** @typedef {{word: string, meaning: string}} Suggestion */

const MOST = 6;

const box = find("text", HTMLTextAreaElement);
const list = part("suggestions");
const examples = part("examples");

/** @type {Suggestion[]} */
let commands = [];
/** @type {Suggestion[]} */
let symbols = [];
/** @type {Suggestion[]} */
let offered = [];
let chosen = -1;

export async function loadSuggestions() {
  const asked = language();
  /**
   * @type {{
   *   commands: {name: string, does: string}[],
   *   symbols: {symbol: string, name: string}[],
   *   examples: {label: string, text: string}[],
   * }}
   */
  let known;
  try {
    known = await retrying(() => request("GET", `chat/suggestions?language=${asked}`));
  } catch (error) {
    return console.warn("The chat goes on without suggestions", failure(error));
  }
  if (asked !== language()) return;
  commands = known.commands.map(({ name, does }) => ({ word: `/${name}`, meaning: does }));
  symbols = known.symbols.map(({ symbol, name }) => ({ word: symbol, meaning: name }));
  examples.replaceChildren(
    ...known.examples.map(({ label, text }) =>
      button({ class: "example" }, () => send(text), label, icon("next")),
    ),
  );
}

/**
 * Lets the open list take a key. Enter picks only what the arrows chose, and otherwise sends.
 * @param {KeyboardEvent} event
 * @returns Whether the key was used.
 */
export function steerSuggestions({ key, shiftKey }) {
  if (offered.length === 0) return false;
  const picked = offered[key === "Tab" && !shiftKey ? Math.max(chosen, 0) : chosen];
  if (key === "ArrowDown") offer(offered, (chosen + 1) % offered.length);
  else if (key === "ArrowUp") offer(offered, (chosen < 1 ? offered.length : chosen) - 1);
  else if (key === "Escape") closeSuggestions();
  else if (picked && (key === "Enter" || key === "Tab")) complete(picked);
  else return false;
  return true;
}

export function closeSuggestions() {
  offer([]);
}

function wordBeforeCaret() {
  return box.value.slice(0, box.selectionStart).slice(-40).split(/\s/).at(-1) ?? "";
}

function matching() {
  const typed = wordBeforeCaret();
  if (typed.startsWith("/")) {
    const isFirstWord = box.selectionStart === typed.length;
    return isFirstWord ? commands.filter(({ word }) => word.startsWith(typed.toLowerCase())) : [];
  }
  // Short words of a sentence, such as "ko" or "is", would match symbols all the time.
  const capitals = typed.toUpperCase();
  const looksLikeSymbol = box.value.startsWith("/") || typed === capitals;
  if (!/^[A-Z]/.test(capitals) || typed.length < (looksLikeSymbol ? 2 : 4)) return [];
  const bySymbol = symbols.filter(({ word }) => word.startsWith(capitals));
  const byName = symbols.filter(
    ({ meaning }) => typed.length > 3 && meaning.toUpperCase().startsWith(capitals),
  );
  return [...new Set([...bySymbol, ...byName])];
}

/**
 * @param {Suggestion[]} suggestions
 * @param {number} [choice]
 */
function offer(suggestions, choice = -1) {
  if (offered.length === 0 && suggestions.length > 0) announce(say("suggestions_open"));
  [offered, chosen] = [suggestions, choice];
  list.hidden = offered.length === 0;
  list.replaceChildren(...offered.map(drawOption));
  if (chosen < 0) box.removeAttribute("aria-activedescendant");
  else box.setAttribute("aria-activedescendant", `suggestion-${chosen}`);
}

/**
 * @param {Suggestion} suggestion
 * @param {number} index
 */
function drawOption(suggestion, index) {
  const option = element(
    "div",
    { id: `suggestion-${index}`, role: "option", "aria-selected": String(index === chosen) },
    element("strong", {}, suggestion.word),
    element("span", {}, suggestion.meaning),
  );
  option.addEventListener("click", () => complete(suggestion));
  return option;
}

/** @param {Suggestion} suggestion */
function complete({ word }) {
  const end = box.selectionStart;
  box.setRangeText(`${word} `, end - wordBeforeCaret().length, end, "end");
  box.dispatchEvent(new Event("input"));
}

box.addEventListener("input", () => offer(matching().slice(0, MOST)));
box.addEventListener("blur", closeSuggestions);
list.addEventListener("mousedown", (event) => event.preventDefault()); // the keyboard stays open
