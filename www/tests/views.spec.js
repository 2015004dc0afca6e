import { readdirSync, readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import {
  addFile,
  button,
  downloaded,
  editor,
  open,
  openExample,
  output,
  run,
  runToEnd,
  showView,
  view,
  watchText,
  write,
} from "./playground.js";
import { serveSite } from "./site.js";

let site;
test.beforeAll(async () => {
  site = await serveSite();
});
test.afterAll(() => site.close());
test.beforeEach(({ page }) => open(page, site.url));

const selection = (page) => page.evaluate(() => document.querySelector(".cm-activeLineGutter").textContent);
const word = (page, text) => editor(page).getByText(text, { exact: true }).first();

test("the editor completes, explains, hints and goes to definitions", async ({ page }) => {
  await write(
    page,
    `X = rand(rows=900, cols=800); R = matrix(0, 50, 1)
for (i in 1:50) R[i] = max(exp(X * i))
task fit { b = lmDS(X=X, y=X[, 1], verbose=FALSE) }
print(sum(b) + sum(R))
`,
  );
  await expect(page.locator('.cm-line[data-shape="800×1"]')).toContainText("b = lmDS");
  await expect(page.locator(".cm-lintRange-info").first()).toContainText("for");
  await expect(page.locator(".mark.stall").last()).toHaveAttribute("title", "May wait for b");
  await expect(page.locator(".mark.costly").first()).toHaveAttribute("title", /for ≈/);
  await word(page, "exp").hover();
  await expect(page.locator(".card")).toContainText(/e to the power.*fusedMax gives double, ≈/);
  await editor(page).press("Control+End");
  await page.keyboard.type("kmeansP");
  await expect(page.getByRole("option").filter({ hasText: "kmeansPredict(X: matrix, C: matrix)" })).toBeVisible();
  await page.keyboard.press("Escape");
  await word(page, "lmDS").click({ modifiers: ["Control"] });
  await expect(page.getByRole("heading", { name: "lmDS.dml (library)" })).toBeVisible();
  await expect(editor(page)).toContainText("m_lmDS = function");
});

test("several files", async ({ page }) => {
  await button(page, "New file").click();
  await page.keyboard.press("Enter");
  await expect(editor(page)).toHaveText("");
  await write(page, "twice = function(Double x) return (Double y) { y = 2 * x }");
  await button(page, "main.dml").click();
  await run(page, 'source("helpers.dml") as h\nprint(h::twice(21))');
  await expect(output(page)).toContainText("42.0");
  await page.reload();
  await button(page, "helpers.dml").click();
  await expect(editor(page)).toContainText("y = 2 * x");
});

test("the plan: search, both links with the source through inlining, and instructions", async ({ page }) => {
  await openExample(page, "Inlining opens the way for other rules");
  await showView(page, "Operators");
  await expect(page.getByRole("button", { name: /^sumOfProducts/ })).toBeVisible();
  await page.getByLabel("Find an operator").fill("sumof");
  await page.keyboard.press("Enter");
  await expect(page.locator(".details")).toContainText(/sumOfProducts.*line 8.*line 13/);
  await page.getByRole("button", { name: /^rand/ }).first().click();
  await expect.poll(() => selection(page)).toMatch(/1[12]/);
  await word(page, "agreement").click();
  await word(page, "trace").click();
  await expect(page.locator('.node[aria-label^="sumOfProducts"] .halo')).not.toHaveCSS("fill", "none");
  await expect(page.locator('.node[aria-label^="rand"] .halo').first()).toHaveCSS("fill", "none");
  await button(page, "Zoom in").click();
  await expect(page.locator(".plan > div")).toHaveCSS("zoom", "1.25");
  await button(page, "Instructions").click();
  await expect(view(page)).toContainText(/= sumOfProducts\(take/);
});

test("a fused operator lights up from each line that it took in", async ({ page }) => {
  await write(page, "X = rand(rows=90, cols=80)\nY = sqrt(X)\nprint(max(abs(Y - X)))");
  // The example's plan, which shows until then, has a fused operator too.
  await expect(page.locator(".plan")).toContainText("90×80");
  await page.getByRole("button", { name: /^fused/ }).click();
  await expect(page.locator(".details")).toContainText(/line 3.*line 2/);
  await word(page, "sqrt").click();
  await expect(page.locator('.node[aria-label^="fused"] .halo')).not.toHaveCSS("fill", "none");
});

test("passes: a diff as text and as a graph, and what a switch is worth", async ({ page }) => {
  await openExample(page, "The order of a chain of products");
  await expect(view(page)).toContainText("grouped the factors as (1 (2 3))");
  await expect(page.locator(".diff .removed").first()).toContainText("3000 x 3000");
  await button(page, "Graph").click();
  await expect(page.locator(".node.removed")).toHaveAttribute("aria-label", "%*% − gone 3000×3000");
  await expect(page.locator(".node.added")).toHaveAttribute("aria-label", "%*% + new 200×1");
  const texts = await watchText(page, ".worth");
  await page.getByRole("checkbox", { name: /order-products/ }).click();
  await expect(page.locator(".worth")).toContainText("times as long");
  for (const text of (await texts()).filter((text) => /≈|times as long/.test(text)))
    expect(text).toMatch(/Without order-products: ≈ .* in place of .*, \d\d+ times as long/);
  await button(page, "Turn all on").click();
  await showView(page, "Decisions");
  await expect(view(page).getByRole("heading", { name: "order-products" })).toBeVisible();
});

test("calls: versions, sizes at the calls and recursion", async ({ page }) => {
  await openExample(page, "One function, called in two ways");
  await expect(view(page).getByRole("row", { name: /smooth#2/ })).toContainText("20×5000");
  await expect(view(page)).toContainText("direct recursion");
  await expect(view(page)).toContainText("smooth is one of 2 versions");
  await page.getByRole("button", { name: /^smooth#2/ }).click();
  await expect(page.getByRole("button", { name: /^rowMeans/ })).toBeVisible();
});

test("profile: measured beside estimated, and recompilations", async ({ page }) => {
  await openExample(page, "Sizes that only the run reveals");
  await runToEnd(page);
  await expect(view(page).getByRole("row", { name: /removeEmpty/ })).toContainText(/\d{4}×100 \(planned: \?×100\)/);
  await expect(view(page).locator("details")).toContainText("grouped the factors");
  await button(view(page), "rand").click();
  await expect(page.locator('.node[aria-pressed="true"]')).toContainText(/took .*≈/);
});

test("parallel: regions, choices and a timeline", async ({ page }) => {
  await openExample(page, "A pipeline of tasks");
  await expect(page.locator(".tree")).toContainText(/main.*task simulate.*a leaf.*task score/);
  await runToEnd(page);
  await expect(page.locator(".timeline .task").first()).toBeVisible();
  await expect(page.locator(".timeline .stall")).not.toHaveCount(0);
  await openExample(page, "A parallel bootstrap");
  await runToEnd(page);
  await expect(page.locator(".tree")).toContainText(/runs on \d+ workers.*writes means in place/);
});

test("compare: a pinned plan beside the edited one", async ({ page }) => {
  await write(page, "X = rand(rows=50, cols=4)\nprint(max(exp(X)))");
  await showView(page, "Compare");
  await button(page, "Pin this plan").click();
  await write(page, "X = rand(rows=50, cols=4)\nprint(max(sqrt(X)))");
  await expect(page.getByRole("region", { name: /^Pinned at/ }).locator(".node.removed")).toContainText("exp");
  await expect(page.getByRole("region", { name: "Now" }).locator(".node.added")).toContainText("sqrt");
});

test("variables: a long table, charts, and a download that a spreadsheet cannot run", async ({ page }) => {
  await showView(page, "Variables");
  await run(page, 'X = matrix(seq(1, 2000000), 1000000, 2)\nF = as.frame("=1+1")\nn = 7');
  await expect(view(page).getByRole("row").nth(1)).toHaveText("112");
  await page.locator(".grid").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await expect(view(page).getByRole("cell", { name: "2000000" })).toBeInViewport();
  expect(await view(page).getByRole("row").count()).toBeLessThan(100);
  for (const [mode, name] of [
    ["Heat map", /heat map/],
    ["Lines", /line for each/],
    ["Scatter", /scatter/],
  ]) {
    await button(page, mode).click();
    await expect(view(page).getByRole("img", { name })).toBeVisible();
  }
  await page.getByRole("button", { name: /^F frame/ }).click();
  expect(String(await downloaded(page, button(page, "Download")))).toContain(`"'=1+1"`);
  await write(page, "n = 8");
  await expect(page.getByRole("region", { name: "View" })).toContainText("From a run before the last change");
});

test("a dropped table gets a preview, and a line that reads it", async ({ page }) => {
  await write(page, "print(toString(F))");
  await addFile(page, "towns.csv", "\ufefftown;code;people\r\nÅre;01;3200\r\n\r\nUlm;02;128000\r\n");
  await expect(page.getByLabel("Separator")).toHaveValue(";");
  await page.getByLabel("Type of code").selectOption("text");
  await button(page, "Insert this line").click();
  await runToEnd(page);
  await expect(output(page)).toContainText(/Ulm 02 128000/);
});

test("dividers drag, a pane fills the window, and two views stand side by side", async ({ page }) => {
  const width = async () => (await page.getByRole("region", { name: "Script" }).boundingBox()).width;
  const before = await width();
  const { x, y } = await page.getByRole("separator", { name: "Beside the views" }).boundingBox();
  await page.mouse.move(x, y + 200);
  await page.mouse.down();
  await page.mouse.move(x - 100, y + 200);
  await page.mouse.up();
  await page.reload();
  await expect.poll(async () => Math.round((before - (await width())) / 10)).toBe(10);

  await button(page, "Second view").click();
  await button(page, "Expand View").click();
  await expect(editor(page)).toBeHidden();
  await expect(view(page)).toHaveCount(2);
  await expect(view(page).last()).toContainText("Run the script");
});

for (const colorScheme of ["light", "dark"]) {
  test(`every example opens, and axe finds nothing serious in ${colorScheme}`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    const check = async (where) => {
      await expect(view(page).locator(".pending")).toHaveCount(0);
      const { violations } = await new AxeBuilder({ page }).analyze();
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      expect
        .soft(
          serious.flatMap(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
          where,
        )
        .toEqual([]);
    };
    for (const file of readdirSync("examples").filter((name) => name.endsWith(".dml"))) {
      await openExample(page, /^# (.*)\./.exec(readFileSync(`examples/${file}`, "utf8"))[1]);
      if (file.includes("refused"))
        await expect(page.getByRole("list", { name: "Problems" })).toContainText("iteration");
      else {
        await runToEnd(page);
        await expect(page.locator(".problems .error")).toHaveCount(0);
        await expect(view(page)).not.toContainText(/The plan appears|Loading the compiler/);
      }
      await check(file);
    }
    for (const tab of ["Decisions", "Compare"]) {
      await showView(page, tab);
      await check(tab);
    }
    await button(page, "subscribers.csv").click();
    await expect(page.locator(".histogram").first()).toBeVisible();
    await button(page, "Actions for main.dml").click();
    await check("a preview");
    for (const name of ["Share", /^Projects:/, "Help"]) {
      await page.getByRole("button", { name }).click();
      await expect(page.getByRole("dialog").getByRole("heading").nth(1)).toBeVisible();
      await check(String(name));
      if (name !== "Help") await page.keyboard.press("Escape");
    }
    await button(page, "Functions").click();
    await expect(page.getByRole("article")).toBeVisible();
    await check("the functions");
    await page.keyboard.press("Escape");
    await page.setViewportSize({ width: 390, height: 800 });
    for (const pane of ["Files", "Code", "Output", "View"]) {
      await button(page, pane).click();
      await check(`${pane} on a phone`);
    }
  });
}
