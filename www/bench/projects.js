// A project with a file of 500 MB, Stop under a flood of output, and runs that write many files.

import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium, expect } from "@playwright/test";
import { launchOptions } from "../tests/browser-flags.js";
import { button, newProject, open, output, write } from "../tests/playground.js";
import { show } from "./figures.js";

const PATIENT = { timeout: 300_000 };

function writeTable(path) {
  const row = (_, at) =>
    Array.from({ length: 10 }, (_, col) =>
      Math.sin(at * 10 + col)
        .toFixed(7)
        .slice(-9),
    ).join(",");
  const megabyte = `${Array.from({ length: 10_000 }, row).join("\n")}\n`;
  for (let count = 0; count < 500; count++) appendFileSync(path, megabyte);
}

async function secondsOf(action) {
  const start = performance.now();
  await action();
  return (performance.now() - start) / 1000;
}

/** Timed in the page, from the click until the frame that shows the status. */
function secondsUntil(page, selector, status) {
  return page.evaluate(
    async ([selector, status]) => {
      const frame = () => new Promise(requestAnimationFrame);
      const start = performance.now();
      document.querySelector(selector).click();
      do await frame();
      while (!document.querySelector(`.output .${status}`));
      await frame();
      return (performance.now() - start) / 1000;
    },
    [selector, status],
  );
}

export async function projects({ url }) {
  const folder = mkdtempSync(join(tmpdir(), "hopscotch-"));
  const start = () => chromium.launchPersistentContext(join(folder, "profile"), launchOptions);
  const seconds = {};
  writeTable(join(folder, "big.csv"));

  let context = await start();
  let page = await context.newPage();
  await open(page, url);
  await write(page, 'X = read("big.csv")\nprint(sum(X))');
  seconds["adding 500 MB"] = await secondsOf(async () => {
    await page.getByLabel("Add files").setInputFiles(join(folder, "big.csv"));
    await expect(button(page, "big.csv")).toBeVisible(PATIENT);
    await expect(page.locator(".saving")).toHaveText("Saved", PATIENT);
  });
  await context.close();

  context = await start();
  page = await context.newPage();
  seconds["reopening, until the plan shows"] = await secondsOf(async () => {
    await page.goto(url);
    await page.waitForFunction(() => document.querySelector(".plan")?.textContent.includes("big.csv"));
  });
  for (const run of ["first run", "second run"]) seconds[run] = await secondsUntil(page, ".run", "finished");

  await newProject(page);
  await write(page, "i = 0\nwhile (TRUE) { i = i + 1; print(i) }");
  await button(page, "Run").click();
  await expect(output(page).locator("pre")).toContainText(/\d{7}/);
  seconds["Stop after a million lines"] = await secondsUntil(page, ".stop", "stopped");

  for (const count of [200, 2000]) {
    await newProject(page);
    await write(page, `X = seq(1, 3)\nfor (i in 1:${count}) write(X, "out/" + i + ".csv", format="csv")`);
    seconds[`writing and saving ${count} matrices`] = await secondsUntil(page, ".run", "finished");
  }
  await context.close();
  rmSync(folder, { recursive: true });
  show({ seconds });
}
