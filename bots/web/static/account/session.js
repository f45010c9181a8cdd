/** @file Who is signed in, and what this installation offers. */

import { request } from "../shell/api.js";
import { part } from "../shell/dom.js";
import { remember } from "../shell/remembered.js";

/**
 * @typedef {object} Account
 * @property {string} user
 * @property {string | null} name
 * @property {string} platform
 * @property {boolean} admin
 * @property {boolean} has_email
 *
 * @typedef {{account: Account | null, open: boolean, mail: boolean, demo: boolean}} Session
 */

/** @type {Session} */
let latest = { account: null, open: false, mail: false, demo: false };

export function session() {
  return latest;
}

export async function readSession() {
  latest = await request("GET", "session");
  part("demo").hidden = !latest.demo;
  return latest;
}

export function forgetUser() {
  remember("user", null);
  remember("typed", null);
}

/** Loading the page afresh leaves nothing of one user in memory for the next. */
export function restart() {
  history.replaceState(null, "", "/");
  location.reload();
}
