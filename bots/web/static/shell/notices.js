/** @file Brief notices: a toast for everyone, and announcements for screen readers. */

import { element, part } from "./dom.js";

const TOAST_MS = 2000;
const TOAST_MS_PER_LETTER = 50;
const ANNOUNCEMENT_MS = 30_000;

const toasts = part("toasts");
const announcements = part("announcements");

/** @param {string} text */
export function toast(text) {
  const shown = element("p", { class: "toast" }, text);
  toasts.replaceChildren(shown);
  setTimeout(() => shown.remove(), TOAST_MS + TOAST_MS_PER_LETTER * text.length);
}

/** @param {string} text */
export function announce(text) {
  const spoken = announcements.appendChild(element("p", {}, text));
  setTimeout(() => spoken.remove(), ANNOUNCEMENT_MS);
}
