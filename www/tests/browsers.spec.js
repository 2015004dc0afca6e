// A first visit in Firefox and in WebKit, and browsers that are older than those that run these tests.

import { expect, test } from "@playwright/test";
import { By, Key } from "selenium-webdriver";
import { startFirefox, startWebKit } from "./drivers.js";
import { editor, open, share, VIEWS, write } from "./playground.js";
import { serveSite } from "./site.js";

let site;
test.beforeAll(async () => {
  site = await serveSite();
});
test.afterAll(() => site.close());

const BROWSERS = [
  ["Firefox", startFirefox, /^([2-9]|\d\d) threads/],
  ["WebKit", () => startWebKit({ hasSharedMemory: true }), /^([2-9]|\d\d) threads/],
  ["WebKit without shared memory", () => startWebKit({ hasSharedMemory: false }), /^1 thread/],
];

const SCRIPT = `X = rand(rows=300, cols=300, min=1, max=1)
R = matrix(0, 400, 1)
parfor (i in 1:400) for (j in 1:i * 10) R[i] = j
write(R, "R.csv", format="csv")
total = sum(R) + max(X %*% X)
`;

for (const [name, start, threads] of BROWSERS) {
  test(`${name} opens a link, edits, runs, shows each view, keeps the project, and shares it back`, async ({
    page,
  }) => {
    await open(page, site.url);
    await write(page, SCRIPT);
    const link = await share(page);
    const { driver, stop } = await start();
    const read = (selector, property = "textContent") =>
      expect.poll(() => driver.executeScript(`return document.querySelector("${selector}")?.${property} ?? ""`));
    const click = (text) => driver.findElement(By.xpath(`//button[normalize-space() = "${text}"]`)).click();
    const press = (...keys) =>
      driver
        .actions()
        .sendKeys(...keys)
        .perform();
    try {
      await driver.manage().window().setRect({ width: 1400, height: 860 });
      await driver.get(link);
      await read(".threads").toMatch(threads);
      await read(".plan").toContain("400×1");
      await driver.findElement(By.css(".cm-line:last-child")).click();
      await press("print(tot");
      await read(".cm-tooltip-autocomplete").toContain("total");
      await press(Key.TAB);
      await click("Run");
      await read(".output").toContain("802300.0");

      // By now the service worker has taken over, and it must not hold up the views' downloads.
      await expect.poll(() => driver.executeScript("return caches.match('./').then(Boolean)")).toBe(true);
      for (const [group, titles] of Object.entries(VIEWS)) {
        await click(group);
        for (const title of titles) {
          if (titles.length > 1) await click(title);
          await read(".explanation > .view").not.toMatch(/^$|Loading…|Compiling…|could not be downloaded/);
        }
      }

      await click("Share");
      await read("dialog input", "value").toContain("#v");
      await open(page, await driver.findElement(By.css("dialog input")).getAttribute("value"));
      await expect(editor(page)).toContainText("print(total)");

      await driver.navigate().refresh();
      await read(".cm-content").toContain("print(total)");
      await read(".files-pane").toContain("R.csv");
    } finally {
      await stop();
    }
  });
}

test("links work without the newest JavaScript, and a browser that is too old is told what it lacks", async ({
  page,
}) => {
  await page.addInitScript(() => {
    delete Uint8Array.fromBase64;
    delete Uint8Array.prototype.toBase64;
    delete Response.prototype.bytes;
    delete Blob.prototype.bytes;
    for (const helper of ["find", "map", "take", "toArray"]) delete Iterator.prototype[helper];
  });
  await open(page, site.url);
  await write(page, "print(max(rand(rows=3, cols=4)))");
  const link = await share(page);
  await page.goto("about:blank");
  await open(page, link);
  await expect(page.locator(".plan")).toContainText("3×4");

  await page.addInitScript(() => delete globalThis.DecompressionStream);
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("lacks compression streams. It needs Chrome or Edge 131");
});
