/**
 * @file Answers "Read it", the button under the notice that pictures go to Anthropic.
 *
 * The server keeps no picture that it may not yet pass on, so this tab holds them, in memory only,
 * and sends them again. If it has none, the tap goes to the server, which asks for them.
 */

import { send } from "./sending.js";
import { answerOnThePage } from "./taps.js";

/** As in agent/routing/held_pictures.py. */
const READ_HELD = "run:read_pictures";

/** @type {{caption: string, pictures: File[]} | null} */
let held = null;

/**
 * @param {string} caption
 * @param {File[]} files
 */
export function holdPictures(caption, files) {
  const pictures = files.filter(({ type }) => /^image\/|^application\/pdf$/.test(type));
  if (pictures.length > 0) held = { caption, pictures };
}

answerOnThePage(READ_HELD, () => {
  if (!held) return false;
  void send(held.caption, held.pictures);
  held = null;
  return true;
});
