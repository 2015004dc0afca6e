// The workloads beside the same in R on webR and in NumPy on Pyodide. Each gets a fresh page; the best of two runs counts.

import { readdirSync, readFileSync } from "node:fs";
import { serveSite } from "../tests/site.js";
import { showWithMeans } from "./figures.js";
import { inBrowser } from "./speed.js";

const RUNS = Number(process.env.RUNS ?? 2);

/** build.sh has put both, and NumPy's wheel, in this folder. */
export const serveRivals = () => serveSite({ folder: process.env.RIVALS });

/** Each starts its language in a page, and leaves a function `evaluate` there. */
export const START = {
  webR: (page) =>
    page.evaluate(async () => {
      const { WebR } = await import("/node_modules/webr/dist/webr.js");
      const webR = new WebR({ baseUrl: `${location.origin}/node_modules/webr/dist/` });
      await webR.init();
      globalThis.evaluate = (source) => webR.evalRNumber(source);
    }),
  Pyodide: (page) =>
    page.evaluate(
      async (wheel) => {
        const pyodide = await (await import("/node_modules/pyodide/pyodide.mjs")).loadPyodide();
        await pyodide.loadPackage(`${location.origin}/${wheel}`);
        pyodide.runPython("import numpy as np, numpy.linalg; rng = np.random.default_rng(1)");
        globalThis.evaluate = (source) => pyodide.runPython(source);
      },
      readdirSync(process.env.RIVALS).find((name) => name.endsWith(".whl")),
    ),
};

/** The part of a file that follows the comment `# == NAME`. */
function section(file, name) {
  const parts = readFileSync(`bench/rivals/${file}`, "utf8").split(/^# == /m);
  return `# ${parts.find((part) => part.startsWith(`${name}\n`))}`;
}

export async function rivals({ workloads, emptyPage, freshPage }) {
  const [site, table, results] = [await serveRivals(), {}, {}];
  for (const { name, source, result } of workloads) {
    const best = { Hopscotch: Infinity, webR: Infinity, Pyodide: Infinity };
    results[name] = { Hopscotch: Number(result.split(" ")[1]) };
    for (let run = 0; run < RUNS; run++) {
      best.Hopscotch = Math.min(best.Hopscotch, (await inBrowser(await freshPage(), source)).seconds);
      for (const [rival, file] of Object.entries({ webR: "workloads.R", Pyodide: "workloads.py" })) {
        const page = await emptyPage();
        await page.goto(`${site.url}blank.html`);
        await START[rival](page);
        const [value, seconds] = await page.evaluate(
          async (source) => {
            const start = performance.now();
            return [await evaluate(source), (performance.now() - start) / 1000];
          },
          section(file, name),
        );
        [results[name][rival], best[rival]] = [value, Math.min(best[rival], seconds)];
      }
    }
    table[name] = {
      ...best,
      "webR / ours": best.webR / best.Hopscotch,
      "Pyodide / ours": best.Pyodide / best.Hopscotch,
    };
  }
  console.log("The results differ only by the random numbers:");
  console.table(results);
  showWithMeans(table);
  site.close();
}
