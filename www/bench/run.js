// `./build.sh bench [BENCHMARK...] [WORKLOAD...]`: all of either kind, unless some are named.

import { readdirSync, readFileSync } from "node:fs";
import { chromium } from "@playwright/test";
import { launchOptions } from "../tests/browser-flags.js";
import { serveSite } from "../tests/site.js";
import { compile } from "./compile.js";
import { estimates } from "./estimates.js";
import { kernels } from "./kernels.js";
import { memory } from "./memory.js";
import { page } from "./page.js";
import { parallel } from "./parallel.js";
import { projects } from "./projects.js";
import { rivals } from "./rivals.js";
import { speed } from "./speed.js";
import { startup } from "./startup.js";

const BENCHMARKS = { speed, kernels, rivals, startup, memory, estimates, compile, parallel, page, projects };

function chosen(names) {
  const named = names.filter((name) => process.argv.includes(name));
  return named.length > 0 ? named : names;
}

const read = (name) => readFileSync(`bench/workloads/${name}`, "utf8");
const names = readdirSync("bench/workloads").flatMap((file) => (file.endsWith(".dml") ? [file.slice(0, -4)] : []));
const workloads = chosen(names).map((name) => ({ name, source: read(`${name}.dml`), result: read(`${name}.result`) }));
const [site, browser] = await Promise.all([serveSite(), chromium.launch(launchOptions)]);

/** With an empty cache, in place of the last one. The pause lets the browser finish with that. */
async function emptyPage() {
  await Promise.all(browser.contexts().map((context) => context.close()));
  const page = await browser.newPage();
  await page.waitForTimeout(500);
  return page;
}

async function withEngine(page, options) {
  await page.evaluate(async (options) => {
    globalThis.engine = await (await import("/hopscotch.js")).createEngine(options);
  }, options);
  return page;
}

/** The browser may keep the code that it has compiled. */
async function reloaded(page) {
  await page.reload();
  return withEngine(page);
}

/** One with a new `engine`. */
async function freshPage(options) {
  const page = await emptyPage();
  await page.goto(`${site.url}blank.html`);
  return withEngine(page, options);
}

for (const name of chosen(Object.keys(BENCHMARKS))) {
  console.log(`\n# ${name}`);
  await BENCHMARKS[name]({ workloads, emptyPage, freshPage, reloaded, url: site.url });
}
await browser.close();
site.close();
