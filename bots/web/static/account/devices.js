/** @file The devices on which the user is signed in, and signing them out. */

import { discardAll } from "../chat/unsent-store.js";
import { failure, request } from "../shell/api.js";
import { ask } from "../shell/asking.js";
import { button, element, icon, part } from "../shell/dom.js";
import { toast } from "../shell/notices.js";
import { dayOf, say, sayError, timeOf } from "../shell/words.js";
import { addDevice, invite } from "./links.js";
import { forgetUser, session } from "./session.js";

/** @typedef {{id: string, name: string, last_seen_at: string, current: boolean}} Device */

const list = part("devices");
const inviting = part("invite");

/** @type {Device[]} */
let devices = [];
/** @type {() => void} */
let onSignedOut = () => {};

/** @param {() => void} listener Called once this device has been signed out. */
export function afterSigningOut(listener) {
  onSignedOut = listener;
}

export async function showDevices() {
  inviting.hidden = !session().account?.admin;
  try {
    ({ devices } = await request("GET", "devices"));
    list.replaceChildren(...devices.map(drawDevice));
  } catch (error) {
    list.replaceChildren(element("li", { class: "hint" }, sayError(failure(error).code)));
  }
}

/** @param {Device} device */
function drawDevice(device) {
  const name = device.name || say("unknown_device");
  const seen = { day: dayOf(device.last_seen_at), time: timeOf(device.last_seen_at) };
  const detail = element("small", {}, device.current ? say("this_device") : say("last_used", seen));
  const out = button({ class: "button negative" }, () => signOut(device, name), say("sign_out"));
  return element("li", {}, icon("device"), element("span", {}, name, detail), out);
}

/**
 * @param {Device} device
 * @param {string} name
 */
async function signOut(device, name) {
  const { account, mail } = session();
  const isOnlyWayIn =
    devices.length === 1 && account?.platform === "Web" && !(mail && account.has_email);
  const question = device.current ? say("sign_out_here") : say("sign_out_there", { name });
  const details = isOnlyWayIn ? say("sign_out_last") : say("sign_out_details");
  if (!(await ask(question, details, say("sign_out")))) return;
  try {
    if (device.current) return await signOutHere();
    await request("DELETE", `devices/${encodeURIComponent(device.id)}`);
  } catch (error) {
    toast(sayError(failure(error).code));
  }
  await showDevices();
}

async function signOutHere() {
  await request("POST", "sign-out", {});
  forgetUser();
  await discardAll();
  onSignedOut();
}

part("add-device").addEventListener("click", () => addDevice(showDevices));
inviting.addEventListener("click", invite);
