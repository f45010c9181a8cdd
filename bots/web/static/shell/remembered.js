/** @file Small things that this device remembers. A browser may refuse to store them. */

/** @typedef {"language" | "theme" | "user" | "typed"} Name */

/** @param {Name} name */
export function recall(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null;
  }
}

/**
 * @param {Name} name
 * @param {string | null} value Null or an empty text forgets it.
 */
export function remember(name, value) {
  try {
    if (value) localStorage.setItem(name, value);
    else localStorage.removeItem(name);
  } catch (error) {
    console.warn(`This browser will not remember "${name}"`, error);
  }
}
