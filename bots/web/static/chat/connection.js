/** @file Keeps the page in step with the server, for as long as its user is signed in. */

import { afterSigningOut } from "../account/devices.js";
import { clearPush } from "../account/push.js";
import { forgetUser, readSession } from "../account/session.js";
import { followLanguage, refreshSettings } from "../account/settings.js";
import { showSignIn } from "../account/sign-in.js";
import { actAs, failure, pause, request, retryNow } from "../shell/api.js";
import { part } from "../shell/dom.js";
import { startViews } from "../shell/views.js";
import { onLanguageChange, say } from "../shell/words.js";
import { limitAttachments } from "./attachments.js";
import { startComposer } from "./composer.js";
import { receive, showHistory, showProgress } from "./history.js";
import { receiveSection, refreshHome, showHome } from "./home.js";
import { settle, startSending, stopSending } from "./sending.js";
import { listen } from "./stream.js";
import { loadSuggestions } from "./suggestions.js";
import { tapAnswered } from "./taps.js";
import { discardAll } from "./unsent-store.js";

/** @typedef {import("./stream.js").Ending} Ending */

const SIGNED_OUT = { reason: "signed_out" };

const app = part("app");
const banner = part("connection");

/** @type {number | null} The last change that has been shown; null until the chat is loaded. */
let sequence = null;
let failures = 0;
let hasLeft = false;

/** @param {string} user */
export async function openChat(user) {
  actAs(user, () => leave(SIGNED_OUT));
  afterSigningOut(() => leave(SIGNED_OUT));
  onLanguageChange(() => hasLeft || loadSuggestions());
  void loadSuggestions();
  await startSending(user);
  if (hasLeft) return;
  part("splash").remove();
  app.hidden = false;
  startViews();
  startComposer(user);
  while (!hasLeft) {
    const ending = await connect(user).catch((error) => ({ reason: failure(error).code }));
    await afterEnding(ending);
  }
}

/**
 * @param {string} user
 * @returns {Promise<Ending>}
 */
async function connect(user) {
  // A stream cannot carry the header that names this tab's user, so the cookie is checked first.
  if (sequence === null) await load();
  else if ((await readSession()).account?.user !== user) return SIGNED_OUT;
  const listeners = {
    message: onMessage,
    progress: showProgress,
    toast: tapAnswered,
    language: followLanguage,
  };
  return listen(`after=${sequence}`, listeners, onConnected);
}

async function load() {
  const chat = await request("GET", "chat");
  if (failures > 0) await readSession(); // the page may have started without it
  showHistory(chat);
  showHome(chat.home);
  for (const { key } of chat.messages) settle(key);
  limitAttachments(chat.limits);
  followLanguage(chat);
  app.classList.add("loaded");
  sequence = chat.sequence;
}

/** @param {import("./message.js").Message} message */
function onMessage(message) {
  sequence = message.sequence;
  if (message.section) receiveSection(message);
  else receive(message);
  settle(message.key);
}

function onConnected() {
  if (failures > 0) refreshSettings();
  failures = 0;
  banner.textContent = "";
  retryNow();
  void refreshHome();
}

/** @param {Ending} ending */
async function afterEnding(ending) {
  if (ending.reason === "signed_out" || ending.reason === "deleted") return leave(ending);
  showProgress({ typing: false, draft: null });
  if (ending.reason === "reset") sequence = null;
  if (ending.reason === "replaced") {
    banner.textContent = say("paused");
    return untilUsed();
  }
  // One drop is usually mended before anyone could read about it.
  if (++failures > 1 || sequence === null || !navigator.onLine) banner.textContent = say("offline");
  await pause(failures);
}

function untilUsed() {
  return new Promise((resolve) => {
    for (const name of ["focus", "pointerdown", "keydown"])
      addEventListener(name, resolve, { once: true });
  });
}

/**
 * Takes all of the user's off the screen. What they have not sent stays for their return, unless
 * they have deleted their data.
 * @param {Ending} ending
 */
async function leave({ reason }) {
  if (hasLeft) return;
  hasLeft = true;
  stopSending();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const id of ["toasts", "announcements"]) part(id).replaceChildren();
  app.remove();
  history.replaceState(null, "", "/");
  if (reason === "deleted") await discardAll();
  const session = await readSession().catch(failure);
  const isAnotherUsers = !(session instanceof Error) && session.account !== null;
  if (!isAnotherUsers) {
    forgetUser();
    clearPush().catch(console.warn);
  }
  const notice = () => (reason === "deleted" ? say("data_deleted") : say("error_signed_out"));
  await showSignIn({ notice });
}
