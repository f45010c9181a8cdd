/** @file The settings view: language, appearance, alerts, devices and installing. */

import { send } from "../chat/sending.js";
import { part } from "../shell/dom.js";
import { chooseTheme, chosenTheme } from "../shell/theme.js";
import { currentView, goTo, onOpening } from "../shell/views.js";
import { onLanguageChange, say, useLanguage } from "../shell/words.js";
import { showDevices } from "./devices.js";
import { showPush } from "./push.js";
import { session } from "./session.js";

const languages = part("languages");
const themes = part("themes");
const install = part("install");
const signedInAs = part("signed-in-as");

/**
 * The language is the user's, not the device's, so it changes here when it changes anywhere.
 * @param {{language: string | null, language_pinned: boolean}} state
 */
export function followLanguage({ language, language_pinned }) {
  check(languages, language_pinned && language ? language : "auto");
  if (language) useLanguage(language).catch(console.warn); // each reconnection tries it again
}

/** Does nothing unless the view is being looked at. */
export function refreshSettings() {
  const { account } = session();
  if (currentView() !== "settings" || !signedInAs.isConnected) return;
  const name = account?.name ?? (account?.platform === "Web" ? null : account?.platform);
  signedInAs.textContent = name ? say("signed_in_as", { name }) : "";
  void showDevices();
  void showPush();
}

/**
 * @param {HTMLElement} group
 * @param {string} value
 */
function check(group, value) {
  for (const choice of group.querySelectorAll("input")) choice.checked = choice.value === value;
}

/**
 * @param {HTMLElement} group
 * @param {(value: string) => unknown} listener
 */
function onChoice(group, listener) {
  group.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLInputElement) listener(target.value);
  });
}

check(themes, chosenTheme());
onChoice(themes, chooseTheme);
onChoice(languages, (language) => send(`/language ${language}`));
for (const shortcut of document.querySelectorAll("[data-command]")) {
  shortcut.addEventListener("click", () => {
    goTo("chat");
    void send(`/${shortcut.getAttribute("data-command")}`);
  });
}

addEventListener("beforeinstallprompt", (offer) => {
  offer.preventDefault();
  install.hidden = false;
  install.onclick = () => {
    install.hidden = true;
    if ("prompt" in offer && typeof offer.prompt === "function") offer.prompt();
  };
});
onOpening("settings", refreshSettings);
onLanguageChange(() => session().account && refreshSettings());
