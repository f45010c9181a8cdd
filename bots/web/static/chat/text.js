/** @file Shows a message's runs of styled text. */

import { element } from "../shell/dom.js";

/** @typedef {{text: string, styles: string[], url: string | null}} Run */

/** @type {Record<string, keyof HTMLElementTagNameMap>} */
const TAGS = { bold: "strong", italic: "em", strikethrough: "s", code: "code", pre: "samp" };
/** An arrow with its figures, or a percentage with a sign. The sign says what the colour does. */
const CHANGE = /([▲▼] [+-]?\d[\d,.]{0,20}%?(?: \([+-]\d[\d,.]{0,12}%\))?|\B[+-]\d[\d,.]{0,12}%)/;

/** @param {Run[]} runs */
export function plainText(runs) {
  return runs.map((run) => run.text).join("");
}

/**
 * A first line in bold is the title, and a last paragraph in italics the small print.
 * @param {Run[]} runs
 */
export function layOut(runs) {
  const body = runs.map((run) => ({ ...run }));
  const [first, second] = body;
  const hasTitle = isOnly("bold", first) && (!second || second.text.startsWith("\n"));
  const title = hasTitle ? body.shift() : undefined;
  const hasFooter = isOnly("italic", body.at(-1)) && body.at(-2)?.text.endsWith("\n\n");
  const footer = hasFooter ? body.pop() : undefined;
  const [start, end] = [body[0], body.at(-1)];
  if (start) start.text = start.text.replace(/^\n+/, "");
  if (end) end.text = end.text.trimEnd();
  const hasBody = plainText(body) !== "";
  return {
    title: title ? element("h2", { class: "title" }, title.text) : null,
    body: hasBody ? element("div", { class: "text" }, ...body.map(styled)) : null,
    footer: footer ? element("p", { class: "small-print" }, footer.text) : null,
  };
}

/**
 * @param {string} style
 * @param {Run | undefined} run
 */
function isOnly(style, run) {
  return run?.styles.length === 1 && run.styles[0] === style;
}

/** @param {Run} run */
function styled({ text, styles, url }) {
  /** @type {HTMLElement} */
  let node = element("span", {}, ...text.split(CHANGE).map(coloured));
  for (const style of styles) {
    const tag = TAGS[style];
    if (tag) node = element(tag, {}, node);
  }
  if (!url || !/^https?:\/\//i.test(url)) return node;
  return element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, node);
}

/**
 * @param {string} piece
 * @param {number} index `split` puts what it matched at the odd places.
 */
function coloured(piece, index) {
  if (index % 2 === 0) return piece;
  return element("span", { class: /^[▲+]/.test(piece) ? "rise" : "fall" }, piece);
}
