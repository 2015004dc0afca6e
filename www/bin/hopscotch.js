#!/usr/bin/env node
// Serves the playground to this machine alone.

import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import sirv from "sirv";

const HELP = `Serves the Hopscotch playground on this machine, until Ctrl-C.

usage: hopscotch [--port N]

  --port N   8080 by default, and any free one for 0
`;

/** @param {string} message */
function fail(message) {
  console.error(`hopscotch: ${message}`);
  process.exit(2);
}

/** @returns {number} */
function portAskedFor() {
  const options = { port: { type: "string", default: "8080" }, help: { type: "boolean", short: "h" } };
  const { port, help } = parseArgs({ options }).values;
  if (help) {
    process.stdout.write(HELP);
    process.exit(0);
  }
  if (!/^\d+$/.test(port) || Number(port) > 65535) throw new Error(`--port needs a number up to 65535, not "${port}"`);
  return Number(port);
}

// Threads share memory, which browsers allow only on an isolated page.
const headers = new Map([
  ["Cross-Origin-Opener-Policy", "same-origin"],
  ["Cross-Origin-Embedder-Policy", "require-corp"],
  ["Cache-Control", "no-cache"],
]);
const serve = sirv(fileURLToPath(new URL("../dist", import.meta.url)), {
  etag: true,
  setHeaders: (response) => response.setHeaders(headers),
});
const server = createServer(serve).on("error", (error) => fail(`${error.message}. Choose another port with --port.`));
try {
  server.listen(portAskedFor(), "127.0.0.1", () => {
    console.log(`Hopscotch is at http://localhost:${server.address().port}/`);
  });
} catch (error) {
  fail(`${error.message}\nSee hopscotch --help.`);
}
