/** @file Requests to the server. */

const PATIENCE_MS = 20_000;
const SLOWEST_BYTES_PER_MS = 4;
const LONGEST_PAUSE_MS = 15_000;

/** The server refused a request, or could not be reached. */
export class RequestFailed extends Error {
  /**
   * @param {number} status Zero if no answer came.
   * @param {string} code Names a sentence: `error_` and the code.
   */
  constructor(status, code) {
    super(code);
    this.status = status;
    this.code = code;
    this.retryable = status === 0 || status === 408 || status >= 500;
  }
}

/** @type {{user: string, onSignedOut: () => void} | null} */
let actingAs = null;

/**
 * From now on the server refuses this tab's requests if the cookie becomes someone else's.
 * @param {string} user
 * @param {() => void} onSignedOut
 */
export function actAs(user, onSignedOut) {
  actingAs = { user, onSignedOut };
}

/**
 * @param {"GET" | "POST" | "PUT" | "DELETE"} method
 * @param {string} path
 * @param {object | FormData} [content]
 * @returns {Promise<any>} The answer's JSON. Rejects with RequestFailed.
 */
export async function request(method, path, content) {
  const headers = new Headers(actingAs ? { "X-Mitra-User": actingAs.user } : {});
  const isJson = content !== undefined && !(content instanceof FormData);
  if (isJson) headers.set("Content-Type", "application/json");
  const body = isJson ? JSON.stringify(content) : content;
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS + uploadTime(content));
  let response;
  let answer;
  try {
    response = await fetch(`/api/${path}`, { method, headers, body, signal: patience.signal });
    const hasJson = response.headers.get("Content-Type")?.includes("json");
    answer = hasJson ? await response.json() : null;
  } catch {
    throw new RequestFailed(0, "offline");
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return answer;
  if (response.status === 401) actingAs?.onSignedOut();
  // A proxy's refusals have no JSON.
  const code = response.status === 413 ? "too_large" : response.status >= 500 ? "busy" : "unknown";
  throw new RequestFailed(response.status, answer?.error ?? code);
}

/** @param {object | undefined} content */
function uploadTime(content) {
  if (!(content instanceof FormData)) return 0;
  const sizes = content.getAll("file").map((file) => (file instanceof File ? file.size : 0));
  return sizes.reduce((sum, size) => sum + size, 0) / SLOWEST_BYTES_PER_MS;
}

/**
 * What a `catch` caught, if it is a failed request. Anything else is a bug, and is thrown on.
 * @param {unknown} error
 */
export function failure(error) {
  if (error instanceof RequestFailed) return error;
  throw error;
}

/**
 * Makes a request again while it fails for a reason that may pass.
 * @template Answer
 * @param {() => Promise<Answer>} attempt
 * @param {number} [attempts]
 * @returns {Promise<Answer>}
 */
export async function retrying(attempt, attempts = Infinity) {
  for (let failures = 1; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!failure(error).retryable || failures >= attempts) throw error;
      await pause(failures);
    }
  }
}

const hints = new EventTarget();

/** Ends every pause, since the server may be within reach again. */
export function retryNow() {
  hints.dispatchEvent(new Event("retry"));
}

/**
 * Longer after each failure, and partly random, so that a restarted server is not rushed.
 * @param {number} failures
 */
export function pause(failures) {
  const length = Math.min(500 * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      hints.removeEventListener("retry", end);
      resolve(undefined);
    };
    const timer = setTimeout(end, length);
    hints.addEventListener("retry", end);
  });
}

/** The server counts all requests with the same key as one. */
export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

addEventListener("online", retryNow);
document.addEventListener("visibilitychange", () => document.hidden || retryNow());
