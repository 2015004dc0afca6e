// From navigation to the first example's result, beside webR's first result, and what is downloaded by then.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { median, show } from "./figures.js";
import { START, serveRivals } from "./rivals.js";

const RUNS = 7;

/** Runs in the page. It presses Run as soon as it can, and gives the time at which the result shows. */
function runAtOnce() {
  globalThis.finished = new Promise((resolve) => {
    let pressed = false;
    const look = () => {
      const run = document.querySelector(".toolbar .primary:enabled");
      if (run && !pressed) {
        pressed = true;
        run.click();
      }
      if (document.querySelector(".output .finished")) resolve(performance.now());
    };
    new MutationObserver(look).observe(document, { subtree: true, childList: true, attributes: true });
  });
}

export async function startup({ emptyPage, url }) {
  const [site, ours, webR, fetched] = [await serveRivals(), [], [], new Set()];
  for (let run = 0; run < RUNS; run++) {
    let page = await emptyPage();
    const note = (request) => fetched.add(request.url().slice(url.length) || "index.html");
    // The service worker saves everything afterwards, for offline use.
    page.context().on("request", (request) => request.serviceWorker() || note(request));
    await page.addInitScript(runAtOnce);
    await page.goto(url);
    ours.push(await page.evaluate(() => finished));

    page = await emptyPage();
    await page.goto(`${site.url}blank.html`);
    await START.webR(page);
    webR.push(await page.evaluate(async () => (await evaluate("1 + 1")) && performance.now()));
  }
  const gzipped = [...fetched].map((name) => gzipSync(readFileSync(`dist/${name}`), { level: 9 }).length);
  show({ "first result, ms": { ours: median(ours), webR: median(webR), share: median(ours) / median(webR) } });
  console.log(`${gzipped.reduce((sum, own) => sum + own)} bytes under gzip: ${[...fetched].join(", ")}`);
  site.close();
}
