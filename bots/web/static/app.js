/** @file Starts the page: the way in for a visitor, or the chat for someone who is signed in. */

import { forgetUser, readSession } from "./account/session.js";
import { showSignIn, takeLinkToken } from "./account/sign-in.js";
import { openChat } from "./chat/connection.js";
import { failure, retrying } from "./shell/api.js";
import { part } from "./shell/dom.js";
import { recall, remember } from "./shell/remembered.js";
import { applyTheme } from "./shell/theme.js";
import { likelyLanguage, say, sayError, useLanguage } from "./shell/words.js";

async function start() {
  applyTheme();
  const token = takeLinkToken();
  const [session] = await Promise.all([
    readSession().catch(failure),
    useLanguage(likelyLanguage()),
  ]);
  const lastUser = recall("user");
  const isUnreachable = session instanceof Error;
  // With no connection, whoever was here last can still write. Nothing is sent until the server
  // has confirmed that the cookie is theirs.
  if (isUnreachable && lastUser && !token) return openChat(lastUser);
  if (isUnreachable) part("starting").textContent = say("reconnecting");
  const { account } = isUnreachable ? await retrying(readSession) : session;
  if (!account) remember("user", null);
  if (token || !account) return showSignIn({ token });
  if (account.user !== lastUser) forgetUser();
  remember("user", account.user);
  return openChat(account.user);
}

addEventListener("hashchange", () => {
  if (location.hash.startsWith("#signin=")) location.reload();
});

// Browsers have service workers only on HTTPS and on this machine.
const folder = new URL(".", import.meta.url).pathname;
navigator.serviceWorker?.register(`/service-worker.js?static=${folder}`).catch(console.warn);

start().catch((error) => {
  console.error(error);
  const starting = document.getElementById("starting");
  if (starting && error?.code) starting.textContent = sayError(error.code);
  else document.getElementById("cannot-start")?.removeAttribute("hidden");
});
