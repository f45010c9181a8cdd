/** @file Makes and shows sign-in links: for another device, or for someone new. */

import { failure, request } from "../shell/api.js";
import { openDialog } from "../shell/asking.js";
import { button, element } from "../shell/dom.js";
import { form } from "../shell/forms.js";
import { toast } from "../shell/notices.js";
import { say, sayError } from "../shell/words.js";

/** @typedef {{url: string, minutes: number, qr: string[]}} Link */

const QUIET_ZONE = 4;
const CELL_PX = 8;

/** @param {() => void} onClose */
export async function addDevice(onClose) {
  try {
    const link = await request("POST", "devices/link", {});
    showLink(say("add_device"), say("add_device_how"), link).addEventListener("close", onClose);
  } catch (error) {
    toast(sayError(failure(error).code));
  }
}

export function invite() {
  const field = { label: say("their_name"), attributes: { maxlength: "40", autocomplete: "off" } };
  const asking = form({ field, submit: say("make_link") }, async (name) => {
    const link = await request("POST", "invitations", { name });
    dialog.close();
    showLink(say("invite"), say("invite_how", { name }), link);
  });
  const dialog = openDialog(say("invite"), asking);
  asking.querySelector("input")?.focus();
}

/**
 * @param {string} title
 * @param {string} instructions
 * @param {Link} link
 */
function showLink(title, instructions, { url, minutes, qr }) {
  const address = element("input", { readonly: "", value: url, "aria-label": say("the_link") });
  const copy = button({ class: "button primary", "aria-live": "polite" }, copyLink, say("copy"));
  async function copyLink() {
    address.select();
    try {
      await navigator.clipboard.writeText(url);
      copy.textContent = say("copied");
    } catch {
      copy.textContent = say("copy_by_hand");
    }
  }
  const hours = Math.floor(minutes / 60);
  const lasts = hours > 1 ? say("link_lasts_hours", { hours }) : say("link_lasts", { minutes });
  const hint = element("p", { class: "hint" }, lasts);
  return openDialog(title, element("p", {}, instructions), drawCode(qr), address, copy, hint);
}

/** @param {string[]} rows In which 1 is a dark cell. */
function drawCode(rows) {
  const side = (rows.length + 2 * QUIET_ZONE) * CELL_PX;
  const canvas = element("canvas", { class: "qr", role: "img", "aria-label": say("qr_code") });
  canvas.width = canvas.height = side;
  const pen = canvas.getContext("2d");
  if (!pen) return canvas;
  pen.fillStyle = "white";
  pen.fillRect(0, 0, side, side);
  pen.fillStyle = "black";
  pen.setTransform(CELL_PX, 0, 0, CELL_PX, QUIET_ZONE * CELL_PX, QUIET_ZONE * CELL_PX);
  for (const [y, row] of rows.entries()) {
    for (const [x, cell] of [...row].entries()) if (cell === "1") pen.fillRect(x, y, 1, 1);
  }
  return canvas;
}
