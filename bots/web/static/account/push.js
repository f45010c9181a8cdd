/** @file The switches that send alerts to this device's lock screen. */

import { RequestFailed, request } from "../shell/api.js";
import { find, part } from "../shell/dom.js";
import { say, sayError } from "../shell/words.js";

const enabled = find("push", HTMLInputElement);
const details = find("push-details", HTMLInputElement);
const problem = part("push-problem");

let serverKey = "";

export async function showPush() {
  problem.textContent = "";
  try {
    await readState();
  } catch (error) {
    explain(error);
  }
}

/** The server has stopped pushing to a device that is signed out. This clears what it showed. */
export async function clearPush() {
  const worker = await navigator.serviceWorker?.getRegistration();
  for (const notification of (await worker?.getNotifications?.()) ?? []) notification.close();
  await (await subscription())?.unsubscribe();
}

async function subscription() {
  const worker = await navigator.serviceWorker?.getRegistration();
  return worker?.pushManager?.getSubscription();
}

async function readState() {
  enabled.disabled = details.disabled = true;
  if (!("PushManager" in window && "Notification" in window && navigator.serviceWorker)) {
    problem.textContent = say("push_unsupported");
    return;
  }
  const state = await request("GET", "push");
  serverKey = state.key;
  enabled.checked = state.subscribed && Boolean(await subscription());
  details.checked = enabled.checked && state.show_details;
  enabled.disabled = false;
  details.disabled = !enabled.checked;
}

async function turnOn() {
  if ((await Notification.requestPermission()) !== "granted") return say("push_blocked");
  await (await subscription())?.unsubscribe(); // it may be for an earlier key, or an earlier user
  const { pushManager } = await navigator.serviceWorker.ready;
  await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: serverKey });
  return save();
}

async function turnOff() {
  await request("DELETE", "push");
  await (await subscription())?.unsubscribe();
}

async function save() {
  await request("PUT", "push", {
    subscription: await subscription(),
    show_details: details.checked,
  });
}

/**
 * The switch goes back if the change could not be made.
 * @param {HTMLInputElement} control
 * @param {() => Promise<unknown>} change It may return a sentence that objects.
 */
function onSwitch(control, change) {
  let isBusy = false;
  control.addEventListener("click", (event) => isBusy && event.preventDefault());
  control.addEventListener("change", async () => {
    isBusy = true;
    problem.textContent = "";
    try {
      const objection = await change();
      if (typeof objection === "string") problem.textContent = objection;
    } catch (error) {
      explain(error);
    }
    if (problem.textContent) control.checked = !control.checked;
    details.disabled = !enabled.checked;
    details.checked &&= enabled.checked;
    isBusy = false;
  });
}

/** @param {unknown} error */
function explain(error) {
  problem.textContent = error instanceof RequestFailed ? sayError(error.code) : say("push_failed");
}

onSwitch(enabled, () => (enabled.checked ? turnOn() : turnOff()));
onSwitch(details, save);
