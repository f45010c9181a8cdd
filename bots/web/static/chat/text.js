/** @file Shows a message's runs of styled text. */

import { element } from "../shell/dom.js";

/** @typedef {{text: string, styles: string[], url: string | null}} Run */

/** @type {Record<string, keyof HTMLElementTagNameMap>} */
const TAGS = { bold: "strong", italic: "em", strikethrough: "s", code: "code" };
const PERCENT = String.raw`[+-]\d[\d,.]{0,12}%`;
/** An arrow with its figures, or a percentage with a sign. The sign says what the colour does. */
const CHANGE = new RegExp(
  String.raw`([▲▼] [+-]?\d[\d,.]{0,20}%?(?: \(${PERCENT}\))?|\(${PERCENT}\)|\B${PERCENT})`,
);
const ROW_LETTERS = 42;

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
    body: hasBody
      ? element("div", { class: "text" }, ...body.map((run) => styled(run, body.length === 1)))
      : null,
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

/**
 * @param {Run} run
 * @param {boolean} isWhole
 */
function styled({ text, styles, url }, isWhole) {
  if (styles.includes("pre")) return element("samp", { tabindex: "0" }, text); // it may scroll
  /** @type {HTMLElement} */
  let node = element(
    "span",
    {},
    ...text.split(/(\n{2,})/).flatMap((piece, index) => paragraphOrGap(piece, index, isWhole)),
  );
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
 * @param {boolean} isWhole Whether the run is all of the text, so that its lines are whole lines.
 */
function paragraphOrGap(piece, index, isWhole) {
  if (index % 2 === 1) return ["\n", element("span", { class: "gap" })];
  return piece.split(/(\n)/).flatMap((line) => drawLine(line, isWhole));
}

/**
 * Colours a line's changes. One that ends a short line of one clause goes to the right, to make a column.
 * @param {string} line
 * @param {boolean} isWhole
 * @returns {(string | HTMLElement)[]}
 */
function drawLine(line, isWhole) {
  const pieces = line.split(CHANGE).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return element("span", { class: /^\(?[▲+]/.test(piece) ? "rise" : "fall" }, piece);
  });
  const endsInChange = pieces.length === 3 && pieces[0] && !pieces[2];
  const isRow = isWhole && endsInChange && line.length <= ROW_LETTERS && !line.includes("·");
  return isRow ? [element("span", { class: "figure-row" }, ...pieces)] : pieces;
}
