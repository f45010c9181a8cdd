/** @file Taps on buttons. They are not kept for later: an approval is meant for now. */

import { failure, newKey, request, retrying } from "../shell/api.js";
import { toast } from "../shell/notices.js";
import { goTo } from "../shell/views.js";
import { sayError } from "../shell/words.js";
import { scrollToEnd } from "./scrolling.js";

const ATTEMPTS = 3;
/** The event that says a tap is done can be lost with the connection. */
const PATIENCE_MS = 10_000;

/** @type {Map<string, (value?: unknown) => void>} */
const waiting = new Map();
/** @type {Map<string, () => boolean>} */
const ownAnswers = new Map();

/**
 * @param {string} action
 * @param {() => boolean} answer Returns false to leave the tap to the server.
 */
export function answerOnThePage(action, answer) {
  ownAnswers.set(action, answer);
}

/**
 * @param {number} message
 * @param {string} action
 */
export async function tap(message, action) {
  if (action.startsWith("run:")) {
    goTo("chat");
    scrollToEnd();
  }
  if (!ownAnswers.get(action)?.()) await act("chat/taps", { message, action });
}

/**
 * Asks the server for something, and resolves once it has been dealt with or has failed.
 * @param {string} path
 * @param {object} [fields]
 */
export async function act(path, fields = {}) {
  const key = newKey();
  const done = new Promise((resolve) => waiting.set(key, resolve));
  try {
    await retrying(() => request("POST", path, { key, ...fields }), ATTEMPTS);
    setTimeout(() => waiting.get(key)?.(), PATIENCE_MS);
    await done;
  } catch (error) {
    toast(sayError(failure(error).code));
  } finally {
    waiting.delete(key);
  }
}

/** @param {{key: string, text: string}} answer It reaches every device, but is for one. */
export function tapAnswered({ key, text }) {
  if (waiting.has(key) && text) toast(text);
  waiting.get(key)?.();
}
