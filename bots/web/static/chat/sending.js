/** @file Sends the user's messages in order, each under one key, until the server has them. */

import { failure, newKey, pause, request } from "../shell/api.js";
import { button, part } from "../shell/dom.js";
import { announce } from "../shell/notices.js";
import { onLanguageChange, say, sayError } from "../shell/words.js";
import { receive } from "./history.js";
import { drawOwn } from "./message.js";
import { scrollToEnd } from "./scrolling.js";
import { discard, keep, keptFor } from "./unsent-store.js";

/** @typedef {import("./unsent-store.js").Unsent} Unsent */

const list = part("unsent");

let user = "";
/** @type {Unsent[]} */
let queue = [];
let isSending = false;
let failures = 0;

/** @param {string} signedIn */
export async function startSending(signedIn) {
  user = signedIn;
  queue = await keptFor(user);
  draw();
  void sendQueue();
}

export function stopSending() {
  queue = [];
}

/**
 * @param {string} text
 * @param {File[]} [files]
 */
export async function send(text, files = []) {
  const written = Math.max(Date.now(), (queue.at(-1)?.written ?? 0) + 1);
  const message = { key: newKey(), user, written, text, files };
  queue.push(message);
  draw();
  scrollToEnd();
  await keep(message);
  void sendQueue();
}

/**
 * Forgets a message: the server has it, or the user has given it up.
 * @param {string | null} key
 */
export function settle(key) {
  if (!key || !queue.some((message) => message.key === key)) return;
  queue = queue.filter((message) => message.key !== key);
  draw();
  void discard(key);
}

async function sendQueue() {
  if (isSending) return;
  isSending = true;
  try {
    for (let message = next(); message; message = next()) await attempt(message);
  } finally {
    isSending = false;
    failures = 0;
  }
}

function next() {
  return queue.find((message) => !message.refusal);
}

/** @param {Unsent} message */
async function attempt(message) {
  try {
    const answer = await request("POST", "chat/messages", contentOf(message));
    failures = 0;
    receive(answer.message);
    settle(message.key);
  } catch (error) {
    const { retryable, status, code } = failure(error);
    if (status === 401) return stopSending(); // it stays stored, for when its writer is back
    if (retryable) failures++;
    else {
      message.refusal = code;
      announce(sayError(code));
      await keep(message);
    }
    if (!retryable || failures === 1) draw();
    if (retryable) await pause(failures);
  }
}

/** @param {Unsent} message */
function contentOf({ key, text, files }) {
  if (files.length === 0) return { key, text };
  const form = new FormData();
  form.set("key", key);
  form.set("text", text);
  for (const file of files) form.append("file", file);
  return form;
}

function draw() {
  list.replaceChildren(...queue.map(drawUnsent));
}

/** @param {Unsent} message */
function drawUnsent({ key, text, files, refusal }) {
  const giveUp = () => settle(key);
  const remove = button({ class: "link" }, giveUp, say("remove"));
  if (!refusal && failures === 0) return drawOwn(text, files, say("sending"));
  if (!refusal) return drawOwn(text, files, say("waiting_to_send"), remove);
  const again = () => {
    giveUp();
    void send(text, files);
  };
  const node = drawOwn(
    text,
    files,
    `${say("not_sent")} ${sayError(refusal)}`,
    button({ class: "link" }, again, say("try_again")),
    remove,
  );
  node.classList.add("refused");
  return node;
}

onLanguageChange(draw);
