/** @file Dialogs. Each is removed from the page when it closes, with all that it showed. */

import { button, element, icon } from "./dom.js";
import { say } from "./words.js";

/**
 * @param {string} title
 * @param {...Node} content
 */
export function openDialog(title, ...content) {
  const dialog = element("dialog", { class: "sheet", "aria-label": title });
  const close = button(
    { class: "icon-button", "aria-label": say("close") },
    () => dialog.close(),
    icon("close"),
  );
  dialog.append(element("div", { class: "heading" }, element("h2", {}, title), close), ...content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.appendChild(dialog).showModal();
  return dialog;
}

/**
 * @param {string} question
 * @param {string} details
 * @param {string} yes The label of the button that agrees.
 * @returns {Promise<boolean>}
 */
export function ask(question, details, yes) {
  const answers = element(
    "div",
    { class: "buttons answers" },
    button({ class: "button primary" }, () => dialog.close("yes"), yes),
    button({ class: "button" }, () => dialog.close(), say("cancel")),
  );
  const dialog = openDialog(question, element("p", {}, details), answers);
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}
