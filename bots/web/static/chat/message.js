/** @file Draws one message, for the chat or the home view. */

import { button, element, icon } from "../shell/dom.js";
import { say, sizeOf, timeOf } from "../shell/words.js";
import { openPicture } from "./picture.js";
import { tap } from "./taps.js";
import { layOut, plainText } from "./text.js";

/**
 * @typedef {object} Message
 * @property {number} id
 * @property {number} sequence Rises with each edit.
 * @property {"user" | "bot"} author
 * @property {string | null} key
 * @property {string} at
 * @property {boolean} notice Whether the bot spoke first, as with an alert.
 * @property {import("./text.js").Run[]} body
 * @property {{label: string, action: string, style: string}[]} buttons
 * @property {{name: string, size: number, url: string, picture: boolean} | null} file
 * @property {{name: string, size: number}[]} attachments
 * @property {boolean} rewritten Whether it is what the server kept of a broker's text.
 * @property {string | null} section The part of the home view that it fills.
 */

/** @param {Message} message */
export function drawMessage(message) {
  const time = element("time", { datetime: message.at }, timeOf(message.at));
  if (message.author === "user") {
    const why = message.rewritten ? [say("rewritten"), " · "] : [];
    return drawOwn(plainText(message.body), message.attachments, ...why, time);
  }
  const label = message.notice && element("p", { class: "kind" }, icon("bell"), say("notice"));
  return element(
    "li",
    { class: "message from-bot" },
    element("span", { class: "unseen" }, say("mitra_said")),
    drawCard(message, label),
    element("p", { class: "status" }, time),
  );
}

/**
 * @param {string} text
 * @param {{name: string, size: number}[]} files
 * @param {...(Node | string)} status
 */
export function drawOwn(text, files, ...status) {
  const names = files.map((file) => element("p", { class: "sent-file" }, icon("file"), file.name));
  return element(
    "li",
    { class: "message from-user" },
    element("span", { class: "unseen" }, say("you_said")),
    element(
      "div",
      { class: "bubble" },
      ...names,
      text !== "" && element("p", { class: "text" }, text),
    ),
    element("p", { class: "status" }, ...status),
  );
}

/**
 * @param {Message} message
 * @param {Node | false} [label]
 */
export function drawCard(message, label = false) {
  const { title, body, footer } = layOut(message.body);
  const asks = message.buttons.some(({ style }) => style === "positive");
  const file = message.file && drawFile(message.file, title?.textContent ?? message.file.name);
  const attributes = { class: asks ? "card asks" : "card", tabindex: "-1" };
  return element("div", attributes, label, title, file, body, footer, drawButtons(message));
}

/**
 * Puts an edited message in place of the old, without losing the keyboard's place.
 * @param {HTMLElement} old
 * @param {HTMLElement} edited
 */
export function replaceKeepingFocus(old, edited) {
  const hadFocus = old.contains(document.activeElement);
  old.replaceWith(edited);
  const card = edited.querySelector(".card") ?? edited;
  if (hadFocus && card instanceof HTMLElement) card.focus({ preventScroll: true });
}

/**
 * @param {NonNullable<Message["file"]>} file
 * @param {string} subject
 */
function drawFile(file, subject) {
  if (file.picture) {
    const picture = element("img", {
      loading: "lazy",
      src: file.url,
      alt: say("chart_of", { subject }),
    });
    const open = () => openPicture(file, picture.alt);
    return button({ class: "chart", "aria-haspopup": "dialog" }, open, picture, icon("zoom"));
  }
  const size = element("small", {}, `${say("download")} · ${sizeOf(file.size)}`);
  const link = { class: "download", href: file.url, download: file.name };
  return element("a", link, icon("download"), element("span", {}, file.name, size));
}

/** @param {Message} message */
function drawButtons(message) {
  if (message.buttons.length === 0) return null;
  const row = element("div", { class: "buttons" });
  for (const { label, action, style } of message.buttons) {
    row.append(button({ class: `button ${style}` }, () => tapOnce(action), label));
  }
  /** @param {string} action */
  async function tapOnce(action) {
    if (row.getAttribute("aria-busy") === "true") return;
    row.setAttribute("aria-busy", "true");
    await tap(message.id, action);
    row.removeAttribute("aria-busy");
  }
  return row;
}
