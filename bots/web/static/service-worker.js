/**
 * @file Shows pushed alerts, and lets the page open without a connection.
 *
 * It stores the page's own public files, once, and nothing else: no answer from /api/ is touched.
 */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/** The folder of this version's files, which also names their cache. */
const FOLDER =
  /^\/static\/\w+\/$/.exec(new URLSearchParams(location.search).get("static") ?? "")?.[0] ??
  "/static/any/";
const PATIENCE_MS = 5000;

worker.addEventListener("install", (event) => event.waitUntil(keepThePage()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOldVersions()));

worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (event.request.method !== "GET" || origin !== location.origin) return;
  if (pathname === "/") event.respondWith(newestPage(event.request));
  else if (pathname.startsWith(FOLDER)) event.respondWith(keptFile(event.request));
});

worker.addEventListener("push", (event) => {
  const { title, body, tag, language } = event.data?.json() ?? {};
  const icons = { icon: `${FOLDER}icons/app-192.png`, badge: `${FOLDER}icons/badge.png` };
  const options = { body, tag, lang: language, renotify: Boolean(tag), ...icons };
  event.waitUntil(worker.registration.showNotification(title ?? "NEPSE Mitra", options));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openChat());
});

worker.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(subscribeAgain()));

async function keepThePage() {
  /** @type {string[]} */
  const names = await (await fetch(`${FOLDER}offline.json`)).json();
  const cache = await caches.open(FOLDER);
  await cache.addAll(["/", ...names.map((name) => FOLDER + name)]);
  await worker.skipWaiting();
}

async function dropOldVersions() {
  const old = (await caches.keys()).filter((name) => name !== FOLDER);
  await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * The kept page stands in when the server is down or silent, or when a proxy says that it is.
 * @param {Request} request
 */
async function newestPage(request) {
  const fetching = fetch(request).catch(() => Response.error());
  /** @type {Promise<null>} */
  const silence = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, null));
  const fetched = await Promise.race([fetching, silence]);
  const isDown = !fetched || fetched.type === "error" || fetched.status >= 500;
  return (isDown && (await caches.match("/", { ignoreVary: true }))) || fetching;
}

/** @param {Request} request */
async function keptFile(request) {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

async function openChat() {
  const [open] = await worker.clients.matchAll({ type: "window" });
  if (!open) return worker.clients.openWindow("/");
  await open.focus();
  return open.navigate("/#chat");
}

/** A push service may replace a subscription at any time. */
async function subscribeAgain() {
  const { key, subscribed, show_details } = await (await fetch("/api/push")).json();
  if (!subscribed) return;
  const options = { userVisibleOnly: true, applicationServerKey: key };
  const subscription = await worker.registration.pushManager.subscribe(options);
  const body = JSON.stringify({ subscription, show_details });
  await fetch("/api/push", {
    method: "PUT",
    headers: { "Content-Type": "application/json" },
    body,
  });
}
