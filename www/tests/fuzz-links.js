// `node tests/fuzz-links.js SECONDS` damages the frozen links and zips at random. Each must open as a sound
// workspace, or be refused with one of our own messages. The decoders are TypeScript, which cargo-fuzz cannot reach.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";
import { runnerImport } from "vite";

const load = async (path) => (await runnerImport(`./src/page/${path}`)).module;
const [{ fromFragment }, { fromArchive }, { sanitize }] = await Promise.all(
  ["sharing/link.ts", "sharing/archive.ts", "workspace.ts"].map(load),
);
const sample = (name) => readFileSync(`tests/samples/${name}`);
const links = ["link-v1.txt", "link-v2.txt"].map((name) => /#v\d.*/.exec(sample(name))[0]);
const contents = links.map((link) => inflateSync(Buffer.from(link.slice(4), "base64url")));

const below = (bound) => Math.floor(Math.random() * bound);
const pick = (choices) => choices[below(choices.length)];
const ODD = [null, true, -1, 1e308, 0.5, "", "__proto__", "\ud800", "<b>", [], {}, [[]], { constructor: 1 }];

function damaged(bytes) {
  const [at, length] = [below(bytes.length), below(12)];
  const inserted = pick([
    Buffer.alloc(0),
    Buffer.from([below(256)]),
    bytes.subarray(below(bytes.length)).subarray(0, 40),
  ]);
  const once = Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + pick([length, inserted.length]))]);
  return below(2) ? once : damaged(once);
}

const reshaped = (json) =>
  JSON.stringify(JSON.parse(json), (_, value) => (below(25) ? value : structuredClone(pick(ODD)))).replace(
    /"\w+":/g,
    (key) => (below(40) ? key : pick(['"__proto__":', '"files":', '"view":', '"profile":'])),
  );
const linkOf = (json) => `#v2.${deflateSync(json).toString("base64url")}`;

const ATTEMPTS = [
  () => fromFragment(damaged(Buffer.from(pick(links))).toString()),
  () => fromFragment(linkOf(damaged(pick(contents)))),
  () => fromFragment(linkOf(reshaped(pick(contents)))),
  async () =>
    (await fromArchive(new File([damaged(sample("workspace-v1.zip"))], "a.zip"), (bytes) => new Blob([bytes]).text()))
      .workspace,
];

const [end, counts] = [Date.now() + 1000 * Number(process.argv[2]), { opened: 0, refused: 0 }];
while (Date.now() < end) {
  const started = Date.now();
  const workspace = await pick(ATTEMPTS)().catch((error) => assert.match(error.message, /^(This link|a.zip was not)/));
  if (workspace) assert.deepEqual(sanitize(workspace), workspace);
  assert.deepEqual(Object.keys(Object.prototype), []);
  assert.ok(Date.now() - started < 10_000, "it took too long");
  counts[workspace ? "opened" : "refused"]++;
}
console.log(counts);
