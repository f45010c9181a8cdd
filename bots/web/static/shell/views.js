/** @file Which of the three views is shown. It is in the address, so Back and reload keep it. */

import { part } from "./dom.js";

/** @typedef {"chat" | "home" | "settings"} View */

/** @type {View[]} */
const VIEWS = ["chat", "home", "settings"];
/** @type {{view: View, listener: () => void}[]} */
const listeners = [];
const parts = VIEWS.map((view) => ({
  view,
  section: part(`${view}-view`),
  tab: part(`${view}-tab`),
}));

export function currentView() {
  return VIEWS.find((view) => location.hash === `#${view}`) ?? "chat";
}

/** @param {View} view */
export function goTo(view) {
  if (view !== currentView()) location.hash = view;
}

/**
 * @param {View} view
 * @param {() => void} listener
 */
export function onOpening(view, listener) {
  listeners.push({ view, listener });
}

export function startViews() {
  addEventListener("hashchange", show);
  show();
}

function show() {
  const current = currentView();
  const focused = document.activeElement;
  const losesFocus = parts.some(
    ({ view, section }) => view !== current && section.contains(focused),
  );
  for (const { view, section, tab } of parts) {
    section.hidden = view !== current;
    tab.setAttribute("aria-current", view === current ? "page" : "false");
    if (view === current && losesFocus) section.focus();
  }
  for (const { view, listener } of listeners) if (view === current) listener();
}
