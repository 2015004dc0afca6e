// The service worker, on hosts that lack the headers, fail, hang, are updated, or go over to another app.

import { readdirSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { button, editor, open, output, run, saved, showView, view, write } from "./playground.js";
import { serveSite } from "./site.js";

const NEWER = '<meta name="application-name" content="Hopscotch" /><h1>A newer release</h1>';

async function visit(page, options) {
  const site = await serveSite(options);
  await open(page, site.url);
  const isReady = async () => Boolean(navigator.serviceWorker.controller && (await caches.match("./")));
  await expect.poll(() => page.evaluate(isReady)).toBe(true);
  return site;
}

test("a host without headers gets threads, never serves stale code, and works offline with the user's work", async ({
  page,
}) => {
  const extra = {};
  const site = await visit(page, { isolated: false, prefix: "/play/", extra });
  await expect(page.locator(".threads")).toHaveText(/^([2-9]|\d\d) threads$/);
  await write(page, "print(6 * 7)");
  await saved(page);
  extra["index.html"] = NEWER;
  await page.reload();
  await expect(page.getByRole("heading")).toHaveText("A newer release");
  site.close();
  await open(page, site.url);
  await button(page, "Run").click();
  await expect(output(page)).toContainText("42");
  await expect(page.locator(".threads")).toBeVisible();
});

test("the saved copy answers for a host that fails or hangs", async ({ page }) => {
  const statuses = {};
  const site = await visit(page, { statuses });
  for (const status of [503, 0]) {
    statuses["index.html"] = status;
    await open(page, site.url);
    await expect(editor(page)).toContainText("Linear regression");
  }
  site.close();
});

test("an open tab goes on working after a redeploy has removed its files", async ({ page }) => {
  const statuses = {};
  const site = await visit(page, { statuses });
  for (const name of readdirSync("dist/assets")) statuses[`assets/${name}`] = 404;
  await showView(page, "Calls");
  await expect(view(page)).toContainText("main");
  await run(page, 'X = rand(rows=7000, cols=7000)\nprint("going")\nprint(sum(inv(X)))');
  await expect(output(page)).toContainText("going");
  await button(page, "Stop").click();
  await run(page, "print(6 * 7)");
  await expect(output(page)).toContainText("42");
  site.close();
});

test("another app at the same address is left alone", async ({ page }) => {
  const extra = {};
  const site = await visit(page, { isolated: false, extra });
  Object.assign(extra, { "index.html": "<h1>Another app</h1>", "admin.html": "<h1>Its admin</h1>" });
  for (const path of ["admin.html", ""]) {
    await page.goto(site.url + path);
    expect(await page.evaluate(() => crossOriginIsolated), path).toBe(false);
  }
  expect(await page.evaluate(async () => (await navigator.serviceWorker.getRegistrations()).length)).toBe(0);
  site.close();
});
