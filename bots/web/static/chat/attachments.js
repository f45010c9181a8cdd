/** @file The files that will go with the next message: picked, pasted or dropped. */

import { button, element, find, icon, part } from "../shell/dom.js";
import { toast } from "../shell/notices.js";
import { say, sizeOf } from "../shell/words.js";

/** @typedef {{files: number, file_bytes: number, upload_bytes: number}} Limits */

const picker = find("picker", HTMLInputElement);
const list = part("attachments");
const view = part("chat-view");

/** @type {Limits} Until the server has said, only the server refuses. */
let limits = { files: Infinity, file_bytes: Infinity, upload_bytes: Infinity };
/** @type {File[]} */
let attached = [];
let reading = Promise.resolve();

/** @param {Limits} given */
export function limitAttachments(given) {
  limits = given;
}

/** Hands the files over, once all have been read, and starts afresh. */
export async function takeAttachments() {
  await reading;
  const taken = attached;
  show([]);
  return taken;
}

/** @param {FileList | null | undefined} files */
function attachAll(files) {
  for (const file of files ?? []) reading = reading.then(() => attach(file));
}

/** @param {File} file */
async function attach(file) {
  const objection = objectionTo(file);
  if (objection) return toast(objection);
  try {
    // A copy, since a phone may take the original away before a delayed message is sent.
    const copy = new File([await file.arrayBuffer()], file.name, { type: file.type });
    show([...attached, copy]);
  } catch {
    toast(say("file_unreadable", { name: file.name }));
  }
}

/** @param {File} file */
function objectionTo({ name, size }) {
  const total = attached.reduce((sum, file) => sum + file.size, size);
  if (size > limits.file_bytes)
    return say("file_too_large", { name, size: sizeOf(limits.file_bytes) });
  if (attached.length < limits.files && total <= limits.upload_bytes) return null;
  return say("too_many_files", { count: limits.files, size: sizeOf(limits.upload_bytes) });
}

/** @param {File[]} files */
function show(files) {
  attached = files;
  list.hidden = files.length === 0;
  list.replaceChildren(...files.map(drawAttachment));
}

/** @param {File} file */
function drawAttachment(file) {
  const remove = () => show(attached.filter((other) => other !== file));
  const label = { class: "icon-button", "aria-label": say("remove_file", { name: file.name }) };
  return element(
    "li",
    {},
    icon("file"),
    element("span", {}, file.name),
    button(label, remove, icon("close")),
  );
}

part("attach").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  attachAll(picker.files);
  picker.value = "";
});
view.addEventListener("paste", ({ clipboardData }) => {
  // A spreadsheet copies its cells both as text and as a picture. The text is the exact one.
  if (!clipboardData?.getData("text/plain")) attachAll(clipboardData?.files);
});
view.addEventListener("dragover", (event) => event.preventDefault());
view.addEventListener("drop", (event) => {
  if (event.dataTransfer?.files.length) event.preventDefault();
  attachAll(event.dataTransfer?.files);
});
