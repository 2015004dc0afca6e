// Serves www/dist on a free local port, for the tests and the benchmarks.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const DIST = join(import.meta.dirname, "../dist");

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};
const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/** `blank.html` is an empty page, `extra` gives further files by name, and `statuses` other answers, where 0 is none at all. */
export async function serveSite({ isolated = true, prefix = "/", extra = {}, statuses = {}, folder = DIST } = {}) {
  const server = createServer(async (request, response) => {
    const name = new URL(request.url, "http://localhost").pathname.slice(prefix.length) || "index.html";
    const body = { "blank.html": "", ...extra }[name] ?? (await readFile(join(folder, name)).catch(() => null));
    if (statuses[name] === 0) return;
    response.writeHead(statuses[name] ?? (body === null ? 404 : 200), {
      "Content-Type": TYPES[extname(name)] ?? "text/plain",
      ...(isolated && ISOLATION),
    });
    response.end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}${prefix}`, close };
}
