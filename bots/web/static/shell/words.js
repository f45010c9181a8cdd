/** @file The page's sentences, from web.toml in each folder of config/languages. */

import { recall, remember } from "./remembered.js";

const LANGUAGES = ["en", "ne", "ne-Latn"];
const NEPAL = "Asia/Kathmandu";
const CLOCK = new Intl.DateTimeFormat("en-GB", {
  timeZone: NEPAL,
  hour: "2-digit",
  minute: "2-digit",
});
const CALENDAR = new Intl.DateTimeFormat("sv-SE", { timeZone: NEPAL }); // Sweden writes ISO dates
const DAY_MS = 24 * 60 * 60 * 1000;

/** @type {Record<string, string>} */
let sentences = {};
let current = "";
let wanted = "";
/** @type {(() => void)[]} */
const listeners = [];

export function language() {
  return current;
}

export function likelyLanguage() {
  return recall("language") ?? (navigator.language.startsWith("ne") ? "ne" : "en");
}

/** @param {() => void} listener */
export function onLanguageChange(listener) {
  listeners.push(listener);
}

/**
 * Puts the whole page in a language. Rejects if its sentences cannot be fetched.
 * @param {string} name
 */
export async function useLanguage(name) {
  wanted = LANGUAGES.includes(name) ? name : "en";
  const loading = wanted;
  if (loading === current) return;
  const response = await fetch(new URL(`../sentences/${loading}.json`, import.meta.url));
  const loaded = await response.json();
  if (loading !== wanted) return;
  [sentences, current] = [loaded, loading];
  remember("language", current);
  document.documentElement.lang = current;
  fill("data-say", (node, text) => node.replaceChildren(text));
  fill("data-label", (node, text) => node.setAttribute("aria-label", text));
  fill("data-placeholder", (node, text) => node.setAttribute("placeholder", text));
  for (const listener of listeners) listener();
}

/**
 * @param {string} attribute Its value is the key of a sentence.
 * @param {(node: Element, text: string) => void} put
 */
function fill(attribute, put) {
  for (const node of document.querySelectorAll(`[${attribute}]`)) {
    put(node, say(node.getAttribute(attribute) ?? ""));
  }
}

/**
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
export function say(key, values = {}) {
  const sentence = sentences[key];
  if (sentence === undefined) throw new Error(`web.toml has no sentence "${key}"`);
  return sentence.replace(/\{(\w+)\}/g, (_, name) => String(name === "slash" ? "/" : values[name]));
}

/**
 * The sentence for an error's code, or a general one for a code that is new to this page.
 * @param {string} code
 */
export function sayError(code) {
  return say(`error_${code}` in sentences ? `error_${code}` : "error_unknown");
}

/**
 * Times are Nepal's wherever the reader is, as in the bot's own messages.
 * @param {string} moment
 */
export function timeOf(moment) {
  return CLOCK.format(new Date(moment));
}

/** @param {string} moment */
export function dayOf(moment) {
  const day = CALENDAR.format(new Date(moment));
  if (day === CALENDAR.format(Date.now())) return say("today");
  return day === CALENDAR.format(Date.now() - DAY_MS) ? say("yesterday") : day;
}

/** @param {number} bytes */
export function sizeOf(bytes) {
  const megabytes = bytes / 1024 ** 2;
  return megabytes < 1 ? `${Math.ceil(bytes / 1024)} KB` : `${Number(megabytes.toFixed(1))} MB`;
}
