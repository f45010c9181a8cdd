/** @file The box in which a message is written, with Send and Stop. */

import { failure, newKey, request, retrying } from "../shell/api.js";
import { find, part } from "../shell/dom.js";
import { toast } from "../shell/notices.js";
import { recall, remember } from "../shell/remembered.js";
import { sayError } from "../shell/words.js";
import { takeAttachments } from "./attachments.js";
import { holdPictures } from "./held-pictures.js";
import { send } from "./sending.js";
import { closeSuggestions, steerSuggestions } from "./suggestions.js";

const STOP_ATTEMPTS = 3;

const form = find("composer", HTMLFormElement);
const box = find("text", HTMLTextAreaElement);

/** What is half typed is remembered after its writer's id, so that nobody else is shown it. */
let writer = "";

/** @param {string} user */
export function startComposer(user) {
  writer = `${user}\n`;
  const typed = recall("typed");
  box.value = typed?.startsWith(writer) ? typed.slice(writer.length) : "";
  if (box.value) changed();
  if (matchMedia("(pointer: fine)").matches) box.focus(); // on a phone it would open the keyboard
}

function changed() {
  remember("typed", box.value && writer + box.value);
  box.style.height = "";
  if (box.value && box.scrollHeight) box.style.height = `${box.scrollHeight}px`;
}

box.addEventListener("input", changed);
box.addEventListener("keydown", (event) => {
  if (event.isComposing) return; // a Devanagari keyboard is still choosing the letter
  if (steerSuggestions(event)) event.preventDefault();
  else if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    form.requestSubmit();
  }
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = box.value.trim();
  box.value = "";
  changed();
  closeSuggestions();
  const files = await takeAttachments();
  holdPictures(text, files);
  if (text || files.length > 0) await send(text, files);
});
part("send").addEventListener("mousedown", (event) => event.preventDefault()); // the keyboard stays

// Stop neither waits behind an upload nor is kept for later, when it would stop another answer.
part("stop").addEventListener("click", async () => {
  const stop = { key: newKey(), text: "/stop" };
  try {
    await retrying(() => request("POST", "chat/messages", stop), STOP_ATTEMPTS);
  } catch (error) {
    toast(sayError(failure(error).code));
  }
});
