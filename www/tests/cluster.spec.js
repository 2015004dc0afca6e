import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import { addFile, button, downloaded, open, share, showView, view, write } from "./playground.js";
import { serveSite } from "./site.js";

const SCRIPT = `X = read("X.csv", format="csv")
X = X - 1
w = matrix(1, ncol(X), 1)
for (i in 1:5) task step { w = t(X) %*% (X %*% w) }
print(sum(unique(w)) + $note)`;

let site;
test.beforeAll(async () => {
  site = await serveSite();
});
test.afterAll(() => site.close());
test.beforeEach(async ({ page }) => {
  await open(page, site.url);
  await write(page, SCRIPT);
  await page.getByLabel("Script arguments").fill(`note="it's"`);
  await showView(page, "Cluster");
});

async function type(page, label, value) {
  await page.getByLabel(label).fill(value);
  await page.getByLabel(label).press("Enter");
}

test("typed sizes give a plan and a forecast for a billion rows, which a link keeps", async ({ page, browser }) => {
  const row = (page, label) => view(page).getByRole("row").filter({ hasText: label }).first();
  await expect(view(page)).toContainText("This is a forecast");
  await expect(row(page, "read")).toContainText("decided in the run");
  await type(page, "X.csv: rows", "1000000000");
  await type(page, "X.csv: columns", "10");
  await expect(row(page, "read")).toContainText("distributed");
  await expect(view(page)).toContainText(/Removed for X.*overwritten.*Keeps X \(80 GB\)/s);
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => ["serious", "critical"].includes(impact))).toEqual([]);
  await button(page, "Graph").click();
  await expect(view(page).locator(".node.hot").first()).toContainText("distributed");
  await button(page, "Summary").click();

  await type(page, "Driver, GiB", "512");
  const other = await browser.newPage();
  await open(other, await share(page));
  await expect(row(other, "read")).toContainText("local");
  await showView(other, "Operators");
  await expect(view(other)).toContainText("1000000000×10");
});

test("the export holds the script without tasks, its data and the command", async ({ page }) => {
  await addFile(page, "private.mm", "not read");
  await addFile(page, "X.csv", "1,2\n3,4\n");
  await expect(page.getByLabel("X.csv: rows")).toHaveAttribute("placeholder", "2");
  const files = unzipSync(await downloaded(page, button(page, "Export for Spark")));
  expect(Object.keys(files).sort()).toEqual(["X.csv", "X.csv.mtd", "main.dml", "submit.sh"]);
  expect(strFromU8(files["main.dml"])).toBe(SCRIPT.replace("task step ", ""));
  expect(strFromU8(files["submit.sh"])).toContain(`-nvargs 'note=it'\\''s'`);
  await expect(view(page)).toContainText("SystemDS gives the values in no fixed order");
  expect(unzipSync(await downloaded(page, button(page, "Export without data")))["X.csv"]).toBeUndefined();
});
