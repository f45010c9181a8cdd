/** @file Shows a chart on the whole screen. */

import { element, find, part } from "../shell/dom.js";

const viewer = find("viewer", HTMLDialogElement);
const frame = part("viewer-frame");
const zoom = part("viewer-zoom");
const download = find("viewer-download", HTMLAnchorElement);

/**
 * @param {{name: string, url: string}} file
 * @param {string} description
 */
export function openPicture(file, description) {
  frame.replaceChildren(element("img", { src: file.url, alt: description }));
  download.href = file.url;
  download.download = file.name;
  setZoom(false);
  viewer.showModal();
}

/** @param {boolean} isZoomed */
function setZoom(isZoomed) {
  frame.classList.toggle("zoomed", isZoomed);
  zoom.setAttribute("aria-pressed", String(isZoomed));
}

for (const control of [zoom, frame]) {
  control.addEventListener("click", () => setZoom(!frame.classList.contains("zoomed")));
}
part("viewer-close").addEventListener("click", () => viewer.close());
