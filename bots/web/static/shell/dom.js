/** @file Builds elements. Text only ever becomes text nodes, so it cannot become markup. */

const SVG = "http://www.w3.org/2000/svg";
const SYMBOLS = new URL("../icons/symbols.svg", import.meta.url).pathname;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {...(Node | string | null | false)} children Any that is null or false is left out.
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @param {Record<string, string>} attributes
 * @param {() => unknown} onClick
 * @param {...(Node | string)} children
 */
export function button(attributes, onClick, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", onClick);
  return made;
}

/** @param {string} name The id of a symbol in icons/symbols.svg. */
export function icon(name) {
  const picture = document.createElementNS(SVG, "svg");
  picture.setAttribute("class", "icon");
  picture.setAttribute("aria-hidden", "true");
  picture
    .appendChild(document.createElementNS(SVG, "use"))
    .setAttribute("href", `${SYMBOLS}#${name}`);
  return picture;
}

/**
 * An element of index.html, which must be of this class.
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`index.html has no ${kind.name} #${id}`);
  return found;
}

/** @param {string} id */
export function part(id) {
  return find(id, HTMLElement);
}
