// The workloads in Chromium, on a first visit and after a reload, and natively, beside SystemDS. The best of three runs counts.

import { execFileSync } from "node:child_process";
import { sameOutput } from "../tests/same-output.js";
import { showWithMeans } from "./figures.js";
import { runSystemDS } from "./systemds.js";

const RUNS = Number(process.env.RUNS ?? 3);

function natively(source) {
  const start = performance.now();
  const stdout = execFileSync("../target/release/hopscotch", ["-s", source], { encoding: "utf8" });
  return { stdout, seconds: (performance.now() - start) / 1000 };
}

export async function inBrowser(page, source) {
  return page.evaluate(async (source) => {
    const start = performance.now();
    const { stdout } = await engine.run(source);
    return { stdout, seconds: (performance.now() - start) / 1000 };
  }, source);
}

export async function speed({ workloads, freshPage, reloaded }) {
  const table = {};
  for (const { name, source, result } of workloads) {
    const best = { "first visit": Infinity, reloaded: Infinity, native: Infinity, systemds: Infinity };
    const record = (engine, { stdout, seconds }) => {
      if (sameOutput(result, stdout.trimEnd().split("\n").at(-1))) best[engine] = Math.min(best[engine], seconds);
      else if (engine !== "systemds") throw new Error(`${name} gave a wrong result on ${engine}: ${stdout}`);
    };
    for (let run = 0; run < RUNS; run++) {
      const page = await freshPage();
      record("first visit", await inBrowser(page, source));
      record("reloaded", await inBrowser(await reloaded(page), source));
      record("native", natively(source));
      for (const fused of [false, true]) record("systemds", runSystemDS(source, { fused }));
    }
    table[name] = {
      ...best,
      "speed-up, first visit": best.systemds / best["first visit"],
      "speed-up, reloaded": best.systemds / best.reloaded,
      "native / reloaded": best.native / best.reloaded,
    };
  }
  showWithMeans(table);
}
