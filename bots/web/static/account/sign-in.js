/** @file The screens that a visitor sees until they are signed in. */

import { failure, request, retrying } from "../shell/api.js";
import { ask } from "../shell/asking.js";
import { button, element, icon, part } from "../shell/dom.js";
import { form } from "../shell/forms.js";
import { toast } from "../shell/notices.js";
import { language, onLanguageChange, say, sayError, useLanguage } from "../shell/words.js";
import { forgetUser, restart, session } from "./session.js";

/** @typedef {() => (Node | false)[]} Screen */

const TOKEN = /#signin=([\w-]+)/;

const gate = part("gate");
const panel = part("gate-panel");
const languages = [...gate.querySelectorAll("button[lang]")];

/** @type {Screen} */
let screen = () => [];

/** Takes a link's token out of the address, so that it stays out of bookmarks and the history. */
export function takeLinkToken() {
  const token = TOKEN.exec(location.hash)?.[1];
  if (token) history.replaceState(null, "", "/");
  return token;
}

/** @param {{token?: string, notice?: () => string}} why */
export async function showSignIn({ token, notice }) {
  try {
    show(token ? await retrying(() => linkScreen(token)) : welcome(notice));
  } catch (error) {
    const { code } = failure(error);
    show(welcome(() => sayError(code)));
  }
  for (const id of ["splash", "app"]) document.getElementById(id)?.remove();
  gate.hidden = false;
}

/** @param {Screen} next */
function show(next) {
  const hadFocus = panel.contains(document.activeElement);
  screen = next;
  draw();
  if (hadFocus) (panel.querySelector("input") ?? panel).focus();
}

function draw() {
  panel.replaceChildren(...screen().filter((node) => node !== false));
  for (const choice of languages) {
    choice.setAttribute("aria-pressed", String(choice.getAttribute("lang") === language()));
  }
}

/**
 * @param {() => string} [notice]
 * @returns {Screen}
 */
function welcome(notice) {
  return () => {
    const { account, open, mail } = session();
    const note = notice !== undefined && element("p", { class: "note", role: "alert" }, notice());
    if (account) return [note, button({ class: "button primary" }, restart, say("open_chat"))];
    return [
      note,
      open && form({ submit: say("start") }, () => signIn("open", {})),
      element("p", {}, say(open ? "been_here_before" : "by_invitation")),
      button({ class: "button" }, () => show(pasteScreen), say("have_link")),
      mail && button({ class: "button" }, () => show(addressScreen), say("by_mail")),
    ];
  };
}

/**
 * Opening a link spends nothing, since chat apps open links to preview them. The tap does.
 * @param {string} token
 * @returns {Promise<Screen>}
 */
async function linkScreen(token) {
  /** @type {{account: import("./session.js").Account}} */
  const { account } = await request("POST", "sign-in/link/preview", { token });
  const { name, platform } = account;
  const whose = () => (name ? say("link_for", { name }) : say("link_for_platform", { platform }));
  return () => [
    element("h2", {}, name || platform !== "Web" ? whose() : say("link_ready")),
    form({ submit: say("sign_in") }, () => signIn("link", { token })),
    element("p", { class: "hint" }, icon("lock"), say("link_caution")),
    session().account !== null && button({ class: "link" }, restart, say("cancel")),
  ];
}

/** An app on an iPhone's home screen does not share the browser's cookies, or open its links. */
function pasteScreen() {
  const field = { label: say("paste_link"), attributes: { inputmode: "url", autocomplete: "off" } };
  return [
    form({ field, submit: say("next") }, async (pasted) => {
      const token = TOKEN.exec(pasted)?.[1];
      return token ? show(await linkScreen(token)) : say("not_a_link");
    }),
    back(),
  ];
}

function addressScreen() {
  const field = { label: say("address"), attributes: { type: "email", autocomplete: "email" } };
  return [
    form({ field, submit: say("send_code") }, async (address) => {
      const sent = await request("POST", "sign-in/mail", { address, language: language() });
      show(() => codeScreen(address, sent));
    }),
    back(),
  ];
}

/**
 * @param {string} address
 * @param {{attempt: string, minutes: number}} sent
 */
function codeScreen(address, { attempt, minutes }) {
  const attributes = { inputmode: "numeric", autocomplete: "one-time-code" };
  const field = { label: say("code"), attributes };
  return [
    element("p", {}, say("code_sent", { address, minutes })),
    form({ field, submit: say("sign_in") }, (code) => signIn("code", { attempt, code })),
    button({ class: "link" }, () => show(addressScreen), say("new_code")),
  ];
}

function back() {
  return button({ class: "link" }, () => show(welcome()), say("back"));
}

/**
 * @param {"link" | "code" | "open"} way
 * @param {object} proof
 * @returns {Promise<void>}
 */
async function signIn(way, proof) {
  try {
    await request("POST", `sign-in/${way}`, { ...proof, language: language() });
  } catch (error) {
    if (failure(error).code !== "other_account") throw error;
    if (way === "open") return restart(); // another tab has signed in meanwhile
    const agreed = await ask(say("switch_question"), say("switch_details"), say("switch"));
    return agreed ? signIn(way, { ...proof, switch: true }) : undefined;
  }
  forgetUser();
  restart();
}

for (const choice of languages) {
  choice.addEventListener("click", () => {
    useLanguage(choice.getAttribute("lang") ?? "").catch(() => toast(sayError("offline")));
  });
}
onLanguageChange(draw);
