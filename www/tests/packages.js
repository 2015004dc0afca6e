// Installs the crate, from Git and as packaged, and the npm package, each outside the checkout, and runs k-means on them.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium, expect } from "@playwright/test";
import { launchOptions } from "./browser-flags.js";
import { open, output, run } from "./playground.js";

const KMEANS = `X = rbind(rand(rows=50, cols=2, seed=1), rand(rows=30, cols=2, seed=2) + 10)
[C, Y] = kmeans(X=X, k=2, runs=2, seed=3)
print("sizes " + min(table(Y, 1)) + " " + max(table(Y, 1)))`;
const EXPECTED = "sizes 30.0 50.0";

const [root, folder] = [resolve(".."), mkdtempSync(join(tmpdir(), "hopscotch-"))];
const command = (cwd, program, ...words) =>
  execFileSync(program, words, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

function installCrate(name, ...source) {
  // The two share their dependencies' builds, and nothing with the checkout. Optimizing them would only take time.
  const builds = join(folder, "builds");
  Object.assign(process.env, { CARGO_BUILD_BUILD_DIR: builds, CARGO_PROFILE_RELEASE_OPT_LEVEL: "0" });
  for (const own of globSync(`${builds}/release/*/hopscotch-*`).concat(
    globSync(`${builds}/release/.fingerprint/hopscotch-*`),
  ))
    rmSync(own, { recursive: true });
  command(folder, "cargo", "install", "--quiet", "--locked", "--root", name, ...source);
  assert.ok(command(folder, join(folder, name, "bin/hopscotch"), "-s", KMEANS).includes(EXPECTED));
  console.log(`the crate runs k-means, installed ${name}`);
}

async function installFromNpm() {
  command(".", "npm", "pack", "--silent", "--pack-destination", folder);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  command(folder, "npm", "install", "--silent", `./${readdirSync(folder).find((name) => name.endsWith(".tgz"))}`);
  const typed = `import { createEngine } from "hopscotch-dml";
    export const text: string = (await (await createEngine()).run("")).stdout;
    // @ts-expect-error
    createEngine({ threads: "two" });`;
  writeFileSync(join(folder, "client.ts"), typed);
  command(folder, resolve("node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", "client.ts");

  const server = spawn(join(folder, "node_modules/.bin/hopscotch"), ["--port", "0"], { cwd: folder });
  const browser = await chromium.launch(launchOptions);
  try {
    const page = await browser.newPage();
    await open(page, /http\S+/.exec(await once(server.stdout, "data"))[0]);
    await run(page, KMEANS);
    await expect(output(page)).toContainText(EXPECTED, { timeout: 30_000 });
    const onEngine = async (script) =>
      (await (await (await import("/hopscotch.js")).createEngine()).run(script)).stdout;
    assert.ok((await page.evaluate(onEngine, KMEANS)).includes(EXPECTED));
    assert.ok(await page.evaluate(() => crossOriginIsolated));
  } finally {
    server.kill();
    await browser.close();
  }
  console.log("the npm package runs k-means, in its page and through its engine");
}

try {
  await installFromNpm();
  installCrate("from-git", "--git", pathToFileURL(root).href, "hopscotch-dml");
  command(root, "cargo", "package", "--quiet", "--no-verify", "--allow-dirty", "--target-dir", folder);
  const crate = readdirSync(join(folder, "package")).find((name) => name.endsWith(".crate"));
  command(folder, "tar", "-xzf", join("package", crate));
  installCrate("from-package", "--path", crate.replace(/\.crate$/, ""));
} finally {
  rmSync(folder, { recursive: true });
}
