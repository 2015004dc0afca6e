// Adds the headers that threads need, and keeps a copy of the site for when its host fails.
// The page itself always comes from a host that answers, so no stale release is served.
// vite.config.js puts `BUILD` and `FILES` before this text.

const FAMILY = `hopscotch ${registration.scope} `;
/** In index.html. Another app may be served from this address later, as happens on localhost. */
const MARK = '<meta name="application-name" content="Hopscotch"';
const PATIENCE_MS = 3000;

addEventListener("install", () => skipWaiting());

/** All of a build or none of it, so that an offline page never mixes two. */
async function save() {
  const cache = await caches.open(FAMILY + BUILD);
  if ((await cache.keys()).length === 0)
    await cache.addAll(FILES.map((file) => new Request(file, { cache: "no-cache" })));
  // Another tab may still run an older build, and load its parts later.
  if ((await clients.matchAll({ includeUncontrolled: true })).length > 1) return;
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== FAMILY + BUILD);
  await Promise.all(older.map((name) => caches.delete(name)));
}

addEventListener("message", (event) => {
  // Not during activation, and not awaited: in Firefox it waits for the page's busy workers, and all requests with it.
  clients.claim();
  event.waitUntil(save());
});

function isolated(response) {
  if (response.status === 0) return response;
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { status: response.status, headers });
}

/** The newest copy. */
async function saved(url) {
  const names = (await caches.keys()).filter((name) => name.startsWith(FAMILY)).reverse();
  for (const cacheName of names) {
    const copy = await caches.match(url, { cacheName, ignoreSearch: true, ignoreVary: true });
    if (copy) return copy;
  }
}

/** The host's answer, unless the host fails or hangs and there is a copy. */
async function freshOrSaved(request, url) {
  const fresh = fetch(request, { cache: "no-cache" });
  const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh.catch(() => {}), patience]);
  return response && response.status < 500 ? response : ((await saved(url)) ?? fresh);
}

async function page(request) {
  const response = await freshOrSaved(request, registration.scope);
  if ((await response.clone().text()).includes(MARK)) return isolated(response);
  // A redirect, as to a login, and an error say nothing of whose address this is.
  if (response.ok) await registration.unregister();
  return response;
}

/** Its name holds a hash of its contents, so a copy is never stale. */
async function asset(request) {
  const copy = await saved(request.url);
  return isolated(copy ?? (await fetch(request)));
}

addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(registration.scope)) return;
  const name = new URL(request.url).pathname.slice(new URL(registration.scope).pathname.length);
  if (name === "" || name === "index.html") event.respondWith(page(request));
  else if (name.startsWith("assets/")) event.respondWith(asset(request));
  else if (FILES.includes(name)) event.respondWith(freshOrSaved(request, request.url).then(isolated));
});
