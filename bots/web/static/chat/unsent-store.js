/** @file Keeps unsent messages, with their files, on this device. */

/**
 * @typedef {object} Unsent
 * @property {string} key
 * @property {string} user Who wrote it.
 * @property {number} written
 * @property {string} text
 * @property {File[]} files
 * @property {string} [refusal] The server's code, if it will not take the message as it is.
 */

const STORE = "unsent";

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

/** @param {Unsent} message */
export function keep(message) {
  return transact((store) => store.put(message));
}

/** @param {string} key */
export function discard(key) {
  return transact((store) => store.delete(key));
}

export function discardAll() {
  return transact((store) => store.clear());
}

/**
 * This user's messages, oldest first. What anyone else left on the device is deleted.
 * @param {string} user
 */
export async function keptFor(user) {
  /** @type {Unsent[]} */
  const all = (await transact((store) => store.getAll())) ?? [];
  await Promise.all(all.filter((kept) => kept.user !== user).map((kept) => discard(kept.key)));
  return all.filter((kept) => kept.user === user).sort((a, b) => a.written - b.written);
}

/**
 * If the browser refuses storage, a message is still sent, but does not survive a reload.
 * @template Result
 * @param {(store: IDBObjectStore) => IDBRequest<Result>} work
 * @returns {Promise<Result | undefined>}
 */
async function transact(work) {
  try {
    opened ??= open();
    const transaction = (await opened).transaction(STORE, "readwrite");
    const pending = work(transaction.objectStore(STORE));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(pending.result);
      transaction.onabort = () => reject(transaction.error);
    });
  } catch (error) {
    opened = undefined;
    console.warn("This browser will not keep unsent messages", error);
    return undefined;
  }
}

/** @returns {Promise<IDBDatabase>} */
function open() {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("mitra", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "key" });
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
}
