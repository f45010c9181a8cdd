/** @file The messages that the server has stored, in order, and the answer being written. */

import { failure, request } from "../shell/api.js";
import { element, part } from "../shell/dom.js";
import { announce, toast } from "../shell/notices.js";
import { currentView, onOpening } from "../shell/views.js";
import { dayOf, onLanguageChange, say, sayError } from "../shell/words.js";
import { drawMessage, replaceKeepingFocus } from "./message.js";
import { keepingPlace, reveal } from "./scrolling.js";
import { layOut, plainText } from "./text.js";

/**
 * @typedef {import("./message.js").Message} Message
 * @typedef {{typing: boolean, draft: {body: Message["body"], status: string} | null}} Progress
 */

const list = part("messages");
const earlier = part("earlier");
const draft = part("draft");
const unread = part("unread");
const stop = part("stop");

/** @type {{message: Message, node: HTMLElement}[]} In order of id. */
let shown = [];

/** @param {{messages: Message[], has_earlier: boolean}} page */
export function showHistory(page) {
  shown = [];
  list.replaceChildren();
  addPage(page);
}

/**
 * Shows a new or edited message. The same one may arrive twice, or after its edit.
 * @param {Message} message
 */
export function receive(message) {
  const isNotLoaded = !earlier.hidden && message.id < (shown[0]?.message.id ?? 0);
  const node = isNotLoaded ? null : put(message);
  if (!node || message.author === "user") return;
  announce(plainText(message.body));
  if (node === list.lastElementChild) reveal(node);
  unread.hidden = currentView() === "chat";
}

/** @param {Progress} progress */
export function showProgress({ typing, draft: written }) {
  const wasIdle = draft.hidden;
  draft.hidden = stop.hidden = !typing && !written;
  if (draft.hidden) return draft.replaceChildren();
  const status = written?.status || say("working");
  if (wasIdle) announce(status);
  const { title, body, footer } = layOut(written?.body ?? []);
  const working = element("p", { class: "working" }, status);
  draft.replaceChildren(element("div", { class: "card" }, title, body, footer, working));
}

/** @param {{messages: Message[], has_earlier: boolean}} page */
function addPage({ messages, has_earlier }) {
  for (const message of messages) put(message);
  earlier.hidden = !has_earlier;
}

/**
 * @param {Message} message
 * @returns Its element, or null if this is no news.
 */
function put(message) {
  const known = shown.find((entry) => entry.message.id === message.id);
  if (known && known.message.sequence >= message.sequence) return null;
  const node = drawMessage(message);
  if (known) {
    replaceKeepingFocus(known.node, node);
    Object.assign(known, { message, node });
  } else {
    const place = shown.filter((entry) => entry.message.id < message.id).length;
    list.insertBefore(node, shown[place]?.node ?? null);
    shown.splice(place, 0, { message, node });
  }
  markDays();
  return node;
}

/** The style sheet shows `data-day` above the first message of each day. */
function markDays() {
  let previous = "";
  for (const { message, node } of shown) {
    node.dataset.on ??= dayOf(message.at);
    if (node.dataset.on === previous) delete node.dataset.day;
    else node.dataset.day = node.dataset.on;
    previous = node.dataset.on;
  }
}

function redraw() {
  for (const entry of shown) {
    const node = drawMessage(entry.message);
    replaceKeepingFocus(entry.node, node);
    entry.node = node;
  }
  markDays();
}

earlier.addEventListener("click", async () => {
  try {
    const page = await request("GET", `chat/messages?before=${shown[0]?.message.id}`);
    keepingPlace(() => addPage(page));
  } catch (error) {
    toast(sayError(failure(error).code));
  }
});

let today = "";
/** "Today" must not stay over yesterday's messages in a tab that is left open. */
function redrawOnNewDay() {
  const now = new Date().toLocaleDateString("en", { timeZone: "Asia/Kathmandu" });
  if (now !== today) redraw();
  today = now;
}
setInterval(redrawOnNewDay, 60_000);
onLanguageChange(redraw);
onOpening("chat", () => {
  unread.hidden = true;
});
