// The editor, used key by key and with pauses, and the help.

import { expect, test } from "@playwright/test";
import { addFile, button, editor, newProject, open, output, runToEnd, type, write } from "./playground.js";
import { serveSite } from "./site.js";

const HELPERS = "# Doubles.\n#\n# x  any number\ntwice = function(Double x) return (Double y) {\n  y = 2 * x\n}";

let site;
test.beforeAll(async () => {
  site = await serveSite();
});
test.afterAll(() => site.close());
test.beforeEach(async ({ page }) => {
  await open(page, site.url);
  await newProject(page);
});

const lines = (page) => editor(page).locator(".cm-line");
const completions = (page) => page.getByRole("listbox", { name: "Completions" });
const word = (page, text) => editor(page).getByText(text, { exact: true }).first();

test("typing after New project goes into its script, and Enter starts a line unless a completion was chosen", async ({
  page,
}) => {
  await type(page, "verbose = TRUE");
  await expect(completions(page)).toBeVisible();
  await type(page, "\nn = 1 + ver");
  await expect(completions(page)).toContainText("verbose");
  await page.keyboard.press("Tab");
  await type(page, "\nX = colSd");
  await expect(completions(page).getByRole("option").first()).toContainText("colSds");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(lines(page)).toHaveText(["verbose = TRUE", "n = 1 + verbose", "X = colSds"]);
});

test("nothing is offered in a comment or a string", async ({ page }) => {
  await type(page, "su");
  await expect(completions(page)).toBeVisible();
  for (const text of ["# the su", "/* one\nsu", "x = 'su", 'x = "su']) {
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.press("Delete");
    await type(page, text);
    // Nothing marks a list that does not come.
    await page.waitForTimeout(400);
    await expect(completions(page), text).toHaveCount(0);
  }
});

test("help works inside a half-typed function of a file that does not run", async ({ page }) => {
  await addFile(page, "helpers.dml", HELPERS);
  await button(page, "helpers.dml").click();
  await editor(page).press("ControlOrMeta+End");
  await type(page, "\nfour = function(Double seed) {\nprint(twice(se");
  await expect(completions(page).getByRole("option").first()).toHaveText("seed");
  await expect(page.locator(".call-help strong")).toHaveText("x: double");
  await expect(page.locator(".call-help")).toContainText("any number");
  expect(await lines(page).nth(7).textContent()).toBe("  print(twice(se))");
});

test("a pause in typing costs one compilation", async ({ page }) => {
  await page.waitForTimeout(2000);
  await page.evaluate(() => {
    globalThis.kinds = [];
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message) {
      kinds.push(message.kind);
      postMessage.call(this, message);
    };
  });
  await page.keyboard.insertText("X = rand(rows=7, cols=3)");
  await expect(page.locator('.cm-line[data-shape="7×3"]')).toBeVisible();
  expect(await page.evaluate(() => kinds.filter((kind) => kind && kind !== "question"))).toEqual(["compile"]);
});

test("uses, renaming across files with undo, the outline and folding", async ({ page }) => {
  await addFile(page, "helpers.dml", HELPERS);
  await write(page, 'source("helpers.dml") as h\nx = 21\nprint(h::twice(x=x))');
  await editor(page).press("ControlOrMeta+End");
  for (let step = 0; step < 7; step++) await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Shift+F12");
  await expect(page.getByRole("region", { name: "Uses" }).getByRole("listitem")).toHaveText([
    /line 3/,
    /helpers.dml:4/,
  ]);
  await page.keyboard.press("F2");
  await expect(page.getByLabel("New name of twice")).toBeFocused();
  await type(page, "sum\n");
  await expect(page.getByRole("alert")).toHaveText("sum is a built-in function");
  await page.keyboard.press("ControlOrMeta+a");
  await type(page, "doubled\n");
  await expect(lines(page).last()).toHaveText("print(h::doubled(x=x))");
  await runToEnd(page);
  await expect(output(page)).toContainText("42.0");
  await button(page, "Undo").click();

  await word(page, "h::twice").click({ modifiers: ["ControlOrMeta"], position: { x: 50, y: 8 } });
  await expect(editor(page)).toContainText("twice = function");
  await page.getByLabel("Outline").selectOption("twice, line 4");
  await page.keyboard.press("Control+Shift+BracketLeft");
  await expect(editor(page)).not.toContainText("2 * x");
});

test("arguments may have spaces and commas, have a form, and an unused one is named", async ({ page }) => {
  await write(page, 'm = ifdef($m, 9)\nprint($n + "|" + m)');
  const typed = [
    ["n = 5", "5|9"],
    ["n=5, m=3", "5|3"],
    ["n=1,2,m=;", "1,2|;"],
    ["-nvargs n='a b'; m = \"c, d\"", "a b|c, d"],
  ];
  for (const [args, printed] of typed) {
    await page.getByLabel("Script arguments").fill(args);
    await runToEnd(page);
    await expect(output(page).locator("pre")).toHaveText(printed);
  }
  await page.getByLabel("Script arguments").fill("k=1");
  await expect(page.locator(".arguments")).toContainText("The script has no $k");
  await expect(page.getByRole("textbox", { name: "$m" })).toHaveAttribute("placeholder", "9");
  await page.getByLabel("$n").click();
  await type(page, "it's x=2, y");
  await runToEnd(page);
  await expect(output(page).locator("pre")).toHaveText("it's x=2, y|9");
});

test("the help finds a function by what it does, and every example in it runs", async ({ page }) => {
  test.setTimeout(240_000);
  await button(page, "Help").click();
  await expect(page.getByRole("dialog")).toContainText("np.hstack");
  for (const example of await page.locator(".example").all()) {
    await example.getByRole("button").click();
    await expect(example.getByRole("status")).toContainText(/\d\.\d{3}/);
  }

  await button(page, "Functions").click();
  await type(page, "logistic");
  await button(page, "multiLogReg").click();
  await expect(page.getByRole("table", { name: "Parameters" })).toContainText("Intercept presence");
  await page.getByLabel("Search the functions").fill("");

  const failures = await page.evaluate(async () => {
    const engine = await (await import("/hopscotch.js")).createEngine();
    const failures = {};
    for (const entry of document.querySelectorAll(".found button")) {
      entry.click();
      await new Promise((resolve) => setTimeout(resolve));
      const { ok, stdout, diagnostics } = await engine.run(document.querySelector(".example pre")?.textContent ?? "");
      if (!ok || !stdout) failures[entry.textContent] = diagnostics[0]?.message ?? "prints nothing";
    }
    return failures;
  });
  expect(failures).toEqual({});
});
