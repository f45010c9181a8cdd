/** @file Light or dark: as chosen on this device, or else as the system is set. */

import { recall, remember } from "./remembered.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
let chosen = recall("theme") ?? "auto";

export function chosenTheme() {
  return chosen;
}

/** @param {string} theme "light", "dark" or "auto". */
export function chooseTheme(theme) {
  chosen = theme;
  remember("theme", theme);
  applyTheme();
}

export function applyTheme() {
  const root = document.documentElement;
  const isDark = chosen === "auto" ? systemIsDark.matches : chosen === "dark";
  root.dataset.theme = isDark ? "dark" : "light";
  const surface = getComputedStyle(root).getPropertyValue("--surface");
  document.querySelector("meta[name=theme-color]")?.setAttribute("content", surface);
}

systemIsDark.addEventListener("change", applyTheme);
