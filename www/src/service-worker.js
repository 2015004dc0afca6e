// Adds the headers that threads need, and answers from a saved copy only when the network does not,
// so it never serves stale code. vite.config.js puts `BUILD` and `FILES` before this text.

const FAMILY = `hopscotch ${registration.scope} `;

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

/** All of a build or none of it, so that an offline page never mixes two. */
async function save() {
  const cache = await caches.open(FAMILY + BUILD);
  if ((await cache.keys()).length > 0) return;
  await cache.addAll(FILES.map((file) => new Request(file, { cache: "no-cache" })));
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== FAMILY + BUILD);
  await Promise.all(older.map((name) => caches.delete(name)));
}

addEventListener("message", (event) => event.waitUntil(save()));

async function answer(request) {
  const isPage = request.mode === "navigate";
  const saved = async () =>
    (await caches.match(request.url.replace(/\/index\.html/, "/"), { ignoreSearch: true, ignoreVary: true })) ??
    Response.error();
  const response = await fetch(request, isPage ? { cache: "no-cache" } : {}).catch(saved);
  if (response.status === 0) return response;
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { status: response.status, headers });
}

addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
