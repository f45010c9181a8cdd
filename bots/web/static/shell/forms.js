/** @file A form of one button and at most one field, which shows why it failed. */

import { failure } from "./api.js";
import { element } from "./dom.js";
import { sayError } from "./words.js";

/**
 * @param {{field?: {label: string, attributes: Record<string, string>}, submit: string}} parts
 * @param {(value: string) => Promise<unknown>} act It may return a sentence that objects.
 */
export function form({ field, submit }, act) {
  const input = element("input", { required: "", ...field?.attributes });
  const action = element("button", { class: "button primary" }, submit);
  const problem = element("p", { class: "problem", role: "alert" });
  const label = field ? element("label", { class: "field" }, field.label, input) : null;
  const made = element("form", { class: "stack" }, label, action, problem);
  made.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (action.hasAttribute("aria-busy")) return;
    action.setAttribute("aria-busy", "true");
    problem.textContent = "";
    try {
      const objection = await act(input.value.trim());
      if (typeof objection === "string") problem.textContent = objection;
    } catch (error) {
      problem.textContent = sayError(failure(error).code);
    } finally {
      action.removeAttribute("aria-busy");
    }
  });
  return made;
}
