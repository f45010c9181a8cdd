/** @file One connection to the server's events. */

/** The server says something at least every 20 seconds. */
const SILENCE_MS = 50_000;

/** @typedef {{reason: string}} Ending */

/**
 * Resolves when the stream ends, with the server's reason or "dropped". It never reconnects by
 * itself, as the cookie may by then be another user's.
 * @param {string} query Where to resume, and for whom.
 * @param {Record<string, (data: any) => void>} listeners By the name of the event.
 * @param {() => void} onOpen
 * @returns {Promise<Ending>}
 */
export function listen(query, listeners, onOpen) {
  return new Promise((resolve) => {
    const source = new EventSource(`/api/chat/stream?${query}`);
    let watchdog = setTimeout(drop, SILENCE_MS);

    /** @param {Ending} ending */
    function end(ending) {
      clearTimeout(watchdog);
      removeEventListener("offline", drop);
      source.close();
      resolve(ending);
    }

    function drop() {
      end({ reason: "dropped" });
    }

    for (const [name, listener] of Object.entries({ ...listeners, ping() {}, end })) {
      source.addEventListener(name, (event) => {
        clearTimeout(watchdog);
        watchdog = setTimeout(drop, SILENCE_MS);
        listener(JSON.parse(event.data));
      });
    }
    source.addEventListener("open", onOpen);
    source.addEventListener("error", drop);
    addEventListener("offline", drop);
  });
}
