// Makes docs/screenshot.png from the built site.

import { chromium } from "@playwright/test";
import { launchOptions } from "../tests/browser-flags.js";
import { button, open, openExample, runToEnd } from "../tests/playground.js";
import { serveSite } from "../tests/site.js";

const [site, browser] = await Promise.all([serveSite(), chromium.launch(launchOptions)]);
const page = await browser.newPage({ viewport: { width: 1400, height: 760 } });
await open(page, site.url);
await openExample(page, "The order of a chain of products");
await button(page, "Graph").click();
await page.getByRole("heading", { name: "rewrite" }).waitFor();
await runToEnd(page);
await page.locator(".node.added").waitFor();
await page.screenshot({ path: "../docs/screenshot.png" });
await browser.close();
site.close();
