import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import {
  addFile,
  button,
  downloaded,
  open,
  openExample,
  output,
  pickFile,
  runToEnd,
  share,
  showView,
  view,
  watchText,
  write,
} from "./playground.js";
import { serveSite } from "./site.js";

let site;
test.beforeAll(async () => {
  site = await serveSite({ prefix: "/some/folder/" });
});
test.afterAll(() => site.close());

const elsewhere = async (browser) => (await browser.newContext()).newPage();

const SCRIPT = `source("helpers.dml") as h
X = read("big.csv", format="csv")
print(max(X %*% t(X) %*% X) + h::twice($n))`;

/** A workspace with something of everything in it. */
async function prepare(page) {
  await open(page, site.url);
  await addFile(page, "helpers.dml", "twice = function(Double x) return (Double y) { y = 2 * x }");
  await addFile(page, "big.csv", "1,2,3\n".repeat(6000));
  await page.getByLabel("Script arguments").fill("n=7");
  await write(page, SCRIPT);
  await expect(page.locator(".plan")).toContainText("6000×3");
  await page.getByRole("button", { name: /^max / }).click();
  await showView(page, "Passes");
  await page.getByText(/^All \d+ switches/).click();
  await page
    .locator("details")
    .getByRole("checkbox", { name: /fuse-gram/ })
    .click();
  await expect(page.locator(".worth")).toContainText("times as long");
  await page.getByRole("button", { name: /^rewrite/ }).click();
  await runToEnd(page);
}

async function expectEverything(page) {
  await expect(view(page).getByRole("heading")).toContainText("rewrite, round");
  await expect(page.locator(".worth")).toContainText("Without fuse-gram");
  await expect(page.getByLabel("Script arguments")).toHaveValue("n=7");
  await expect(button(page, "helpers.dml")).toBeVisible();
  await showView(page, "Operators");
  await expect(page.locator('.node[aria-pressed="true"]')).toContainText("max");
  await expect(page.locator(".plan")).toContainText("6000×3");
  await showView(page, "Profile");
  await expect(view(page).getByRole("row", { name: /^read/ })).toContainText("6000×3");
  await expect(output(page)).toContainText("Nothing runs until you press Run.");
}

test("a link restores everything, and large data as its sizes", async ({ page, browser }) => {
  await prepare(page);
  await button(page, "Share").click();
  await expect(page.getByRole("dialog")).toContainText("The name and the dimensions of big.csv, without its contents");
  await page.keyboard.press("Escape");
  const reader = await elsewhere(browser);
  await open(reader, await share(page));
  await expectEverything(reader);
  await expect(reader.getByRole("region", { name: "Files" })).toContainText("sizes only");
  await addFile(reader, "big.csv", "1,1\n");
  await runToEnd(reader);
  await expect(output(reader)).toContainText("16.0");
});

test("small data travels only if asked", async ({ page, browser }) => {
  await open(page, site.url);
  await addFile(page, "small.csv", "20,22\n");
  await addFile(page, "salaries.csv", "1,2\n");
  await write(page, 'print(sum(read("small.csv", format="csv")))');
  await button(page, "Share").click();
  await expect(page.getByRole("dialog")).toContainText("small.csv, without its contents");
  await page.getByRole("checkbox", { name: "small.csv" }).click();
  await expect(page.getByRole("dialog")).toContainText("The whole of main.dml, small.csv");
  const reader = await elsewhere(browser);
  await open(reader, await page.getByRole("textbox", { name: "Link" }).inputValue());
  await expect(reader.getByRole("region", { name: "Files" })).not.toContainText("salaries");
  await runToEnd(reader);
  await expect(output(reader)).toContainText("42.0");
});

test("data that was ticked and unticked stays out of the link, however slowly it is read", async ({ page }) => {
  await open(page, site.url);
  await addFile(page, "small.csv", "20,22\n");
  await write(page, 'print(sum(read("small.csv")))');
  await button(page, "Share").click();
  const box = page.getByRole("checkbox", { name: "small.csv" });
  const reading = await page.evaluateHandle(() => {
    const [begun, ended] = [Promise.withResolvers(), Promise.withResolvers()];
    Blob.prototype.text = () => {
      begun.resolve();
      return ended.promise;
    };
    return { begun, ended };
  });
  await box.check();
  await reading.evaluate(({ begun }) => begun.promise);
  await box.uncheck();
  await expect(page.getByRole("dialog")).toContainText("small.csv, without its contents");
  const texts = await watchText(page, "dialog");
  await reading.evaluate(({ ended }) => ended.resolve("20,22\n"));
  // Nothing marks the end of work whose result is dropped.
  await page.waitForTimeout(500);
  for (const text of await texts()) expect(text).toContain("small.csv, without its contents");
});

test("a zip imports again, with its data", async ({ page, browser }) => {
  await prepare(page);
  await button(page, "Share").click();
  const reader = await elsewhere(browser);
  await open(reader, site.url);
  await pickFile(reader, "work.zip", await downloaded(page, button(page, "Zip")));
  await expectEverything(reader);
  await runToEnd(reader);
  await pickFile(reader, "broken.zip", "PK");
  await expect(reader.getByRole("alert")).toContainText("broken.zip was not opened");
});

test("a link of format version 2 and a zip of version 1 open whole", async ({ page }) => {
  await open(page, site.url + readFileSync("tests/samples/link-v2.txt", "utf8").trim());
  await expectEverything(page);
  await openExample(page, "Linear regression");
  await pickFile(page, "work.zip", readFileSync("tests/samples/workspace-v1.zip"));
  await expectEverything(page);
});

test("exports keep text as text", async ({ page }) => {
  await open(page, site.url);
  await write(page, 'print("<script>```\\n# " + sum(rand(rows=3, cols=4)))');
  await expect(page.locator(".plan")).toContainText("3×4");
  await button(page, "Share").click();
  const [svg, png, markdown] = [
    await downloaded(page, button(page, "SVG")),
    await downloaded(page, button(page, "PNG")),
    await downloaded(page, button(page, "Markdown")),
  ];
  const parsed = await page.evaluate((text) => {
    const image = new DOMParser().parseFromString(text, "image/svg+xml");
    return [image.querySelectorAll("script, parsererror").length, image.querySelector(".graph").textContent];
  }, String(svg));
  expect(parsed).toEqual([0, expect.stringMatching(/3×4.*<script>/)]);
  expect([png.toString("latin1", 1, 4), png.length > 10_000]).toEqual(["PNG", true]);
  expect(String(markdown)).toMatch(/\n````\n%\d+ = rand\(rows=3, cols=4\) : 3 x 4\n.*<script>.*\n````\n/s);
});

test("a frame in another site runs, and Stop works there", async ({ page }) => {
  await open(page, site.url);
  await write(page, 'print("framed")\nwhile (TRUE) {}');
  const address = (await share(page)).replace("#", "?embed#");
  const blog = await serveSite({
    isolated: false,
    extra: { "post.html": `<iframe src="${address}" width="900" height="500"></iframe>` },
  });
  await page.goto(`${blog.url}post.html`);
  const frame = page.frameLocator("iframe");
  await expect(frame.locator(".limited")).toContainText("1 thread");
  await expect(button(frame, "Open in full")).toBeVisible();
  await button(frame, "Run").click();
  await expect(output(frame)).toContainText("framed");
  await button(frame, "Stop").click();
  await expect(frame.getByRole("status")).toHaveText("Stopped");
  blog.close();
});

test("a link of format version 3, a zip of version 2 and a project of version 1 open whole", async ({ page }) => {
  const expectSurvey = async () => {
    await expect(page.getByRole("button", { name: "Projects: Survey" })).toBeVisible();
    await expect(page.getByLabel("The script that runs")).toHaveValue("jobs/fit.dml");
    await expect(page.getByRole("region", { name: "Second view" })).toBeVisible();
    await runToEnd(page);
    await expect(output(page)).toContainText("größe 84.0");
  };
  await open(page, site.url + readFileSync("tests/samples/link-v3.txt", "utf8").trim());
  await expectSurvey();

  await openExample(page, "Linear regression");
  await pickFile(page, "survey.zip", readFileSync("tests/samples/project-v2.zip"));
  await expect(page.getByRole("region", { name: "Written" })).toContainText("total.csv");
  await expectSurvey();

  await page.evaluate(
    async ({ record, bytes }) => {
      const opening = indexedDB.open("hopscotch");
      await new Promise((resolve) => opening.addEventListener("success", resolve));
      const transaction = opening.result.transaction(["projects", "bytes"], "readwrite");
      transaction.objectStore("projects").put(record);
      for (const [key, text] of Object.entries(bytes)) transaction.objectStore("bytes").put(new Blob([text]), key);
      await new Promise((resolve) => transaction.addEventListener("complete", resolve));
      sessionStorage.setItem("hopscotch.open", record.id);
    },
    JSON.parse(readFileSync("tests/samples/project-v1.json")),
  );
  await page.reload();
  await expect(page.getByText("Deleted and earlier (1)")).toBeVisible();
  await expectSurvey();
});
