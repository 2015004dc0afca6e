// Nothing is lost: across reloads, restarts of the browser and two tabs, and when the storage is full.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { chromium, expect, test } from "@playwright/test";
import { launchOptions } from "./browser-flags.js";
import {
  addFile,
  button,
  downloaded,
  editor,
  newProject,
  open,
  openExample,
  openProjects,
  output,
  pickFile,
  run,
  runToEnd,
  saved,
  showView,
  type,
  view,
  write,
} from "./playground.js";
import { serveSite } from "./site.js";

let site;
test.beforeAll(async () => {
  site = await serveSite();
});
test.afterAll(() => site.close());

/** Each call is a new process on this test's one profile. */
async function inBrowser(use) {
  const context = await chromium.launchPersistentContext(test.info().outputPath("profile"), launchOptions);
  try {
    const page = await context.newPage();
    await open(page, site.url);
    await use(page, context);
  } finally {
    await context.close();
  }
}

const files = (page) => page.getByRole("region", { name: "Files" });
const titles = (dialog) => dialog.getByRole("list", { name: "Your projects" }).locator("strong");

async function act(page, path, action) {
  await button(page, `Actions for ${path}`).click();
  await button(files(page), action).click();
}

async function openProject(page, title) {
  await titles(await openProjects(page))
    .getByText(title, { exact: true })
    .click();
  await expect(page.getByRole("button", { name: `Projects: ${title}` })).toBeVisible();
}

function folderWith(contents) {
  const folder = test.info().outputPath("study");
  for (const [path, text] of Object.entries(contents)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

test("a folder becomes a project, which has its data and what its runs wrote after a restart", async () => {
  const folder = folderWith({
    "a_prepare.dml": 'source("lib/h.dml") as h\nwrite(h::twice(read("data/X.csv")), "out/Y.csv", format="csv")',
    "b_report.dml": 'print("total " + sum(read("out/Y.csv")) * $k)',
    "lib/h.dml": "twice = function(Matrix[Double] X) return (Matrix[Double] Y) { Y = 2 * X }",
    "data/X.csv": "10,11\n",
  });
  await inBrowser(async (page, context) => {
    const session = await context.newCDPSession(page);
    const data = { items: [], files: [folder], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"])
      await session.send("Input.dispatchDragEvent", { type, x: 500, y: 300, data });
    await expect(page.getByRole("button", { name: "Projects: study" })).toBeVisible();
    rmSync(folder, { recursive: true });
    await runToEnd(page);
    await page.getByLabel("The script that runs").selectOption("b_report.dml");
    await expect(output(page)).toContainText("Nothing runs until");
    await page.getByLabel("$k").fill("10");
    await saved(page);
  });
  await inBrowser(async (page) => {
    await runToEnd(page);
    await expect(output(page)).toContainText("total 420.0");
    await page.getByLabel("The script that runs").selectOption("a_prepare.dml");
    await runToEnd(page);
    await expect(await openProjects(page)).toContainText(/This browser keeps [\d.]+ .B/);
  });
});

test("a folder without scripts joins the open project", async ({ page }) => {
  await open(page, site.url);
  await page.getByLabel("Add a folder").setInputFiles(folderWith({ "part-0": "20\n", "part-1": "22\n" }));
  await expect(button(page, "study/part-1")).toBeVisible();
  await run(page, 'print(sum(read("study", format="csv")))');
  await expect(output(page)).toContainText("42.0");
});

test("what is typed over in a second tab is still there after a restart", async () => {
  await inBrowser(async (page, context) => {
    await newProject(page);
    await type(page, "# first");
    await saved(page);
    const second = await context.newPage();
    await open(second, site.url);
    await write(second, "# second");
    await saved(second);

    await openProject(second, "first");
    await write(second, "# third");
    await expect(editor(page)).toHaveText("# third");
    await showView(page, "Calls");
    await saved(second);
  });
  await inBrowser(async (page) => {
    await expect(editor(page)).toHaveText("# third");
    await page.getByText("Deleted and earlier").click();
    await button(page, "Restore main.dml").click();
    await button(page, "main-2.dml").click();
    await expect(editor(page)).toHaveText("# first");
    await expect(titles(await openProjects(page))).toHaveText(["third", "second"]);
  });
});

test("a tab that missed a change brings back no old text, and its own edit makes a copy", async ({ page, context }) => {
  await open(page, site.url);
  await write(page, "# shared");
  await saved(page);
  const asleep = await context.newPage();
  await asleep.addInitScript(() => {
    Object.defineProperty(BroadcastChannel.prototype, "onmessage", { set() {} });
    addEventListener("focus", (event) => event.stopImmediatePropagation());
  });
  await open(asleep, site.url);
  await openProject(asleep, "shared");
  await write(page, "# newer");
  await saved(page);
  await showView(asleep, "Calls");
  await page.reload();
  await expect(editor(page)).toHaveText("# newer");

  await write(asleep, "# other");
  await expect(asleep.getByRole("alert")).toContainText("Both versions are kept");
  await expect(titles(await openProjects(asleep))).toHaveText(["other (copy)", "newer"]);
});

test("a reload comes back to what was open, with the last key, even of a script of 3 MB", async ({ page }) => {
  await open(page, site.url);
  await write(page, "# mine");
  await page.reload();
  await expect(editor(page)).toHaveText("# mine");
  await openExample(page, "A parallel bootstrap");
  await page.reload();
  await expect(editor(page)).toContainText("A parallel bootstrap");

  await pickFile(page, "main.dml", "# A long comment, which the parser passes over.\n".repeat(65_000));
  await expect(editor(page)).toContainText("A long comment");
  await editor(page).press("ControlOrMeta+End");
  await type(page, "print(42)");
  await saved(page);
  await open(page, site.url);
  await runToEnd(page);
  await expect(output(page)).toContainText("42");
});

test("a full storage is reported at once, and scripts are still saved", async () => {
  await inBrowser(async (page, context) => {
    const session = await context.newCDPSession(page);
    const allow = (quotaSize) =>
      session.send("Storage.overrideQuotaForOrigin", { origin: new URL(site.url).origin, quotaSize });
    await allow(20e6);
    await pickFile(page, "big.dat.bin", Buffer.alloc(40e6, 1));
    await expect(page.getByRole("alert")).toContainText("Not saved, since this browser's storage is full: big.dat.bin");
    await write(page, "# still saved");
    const other = await context.newPage();
    await open(other, site.url);
    await expect(titles(await openProjects(other))).toHaveText(["still saved"]);

    await allow(1e9);
    await button(page, "Try again").click();
    await saved(page);
    await page.reload();
    await expect(files(page)).toContainText("big.dat.bin40 MB");
  });
});

test("files are renamed, duplicated, replaced and deleted, with undo", async ({ page }) => {
  await open(page, site.url);
  await addFile(page, "a.csv", "1,2\n");
  await act(page, "a.csv", "Duplicate");
  await act(page, "a-2.csv", "Rename");
  await type(page, "a\n");
  await expect(page.getByRole("alert")).toHaveText("There is already a file a.csv.");
  await page.getByLabel("New name of a-2.csv").fill("old/a.csv");
  await page.keyboard.press("Enter");

  await pickFile(page, "a.csv", "30,40\n");
  await expect(page.getByRole("alert")).toContainText("Replaced a.csv");
  await run(page, 'print(sum(read("a.csv")) + " " + sum(read("old/a.csv")))');
  await expect(output(page)).toContainText("70.0 3.0");
  await button(page, "Undo").click();
  await act(page, "old", "Delete");
  await expect(button(page, "old/a.csv")).toHaveCount(0);
  await button(page, "Undo").click();
  await act(page, "main.dml", "Rename");
  await type(page, "job\n");
  await saved(page);
  await open(page, site.url);
  await runToEnd(page);
  await expect(output(page)).toContainText(/of job.dml.*3.0 3.0/s);
});

test("projects are renamed, duplicated and deleted, with undo, and a duplicate keeps its data", async ({ page }) => {
  await open(page, site.url);
  await addFile(page, "a.csv", "20,22\n");
  await write(page, '# one\nprint(sum(read("a.csv")))');
  const dialog = await openProjects(page);
  await button(dialog, "Duplicate one").click();
  await button(dialog, "Rename one (copy)").click();
  await type(page, "two\n");
  await button(dialog, "Delete one").click();
  await expect(titles(dialog)).toHaveText(["two"]);
  await button(dialog, "Undo").click();
  await button(dialog, "Delete one").click();
  await dialog.getByText("Deleted projects").click();
  page.once("dialog", (question) => question.accept());
  await button(dialog, "Delete for good one").click();
  await expect(dialog).not.toContainText("Deleted projects");
  await titles(dialog).click();
  await runToEnd(page);
  await expect(output(page)).toContainText("42.0");
});

test("a zip is kept as a project of its own, and holds the file that the run used", async ({ page }) => {
  await open(page, site.url);
  await addFile(page, "a.csv", "1\n");
  await write(page, '# sent\nprint(sum(read("a.csv")))');
  await button(page, "Share").click();
  await page.getByRole("checkbox", { name: "a.csv" }).check();
  await expect(page.getByRole("dialog")).toContainText("The whole of a.csv, main.dml");
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await page.goto("about:blank");

  await open(page, link);
  await addFile(page, "a.csv", "2\n");
  await write(page, '# received\nprint(sum(read("a.csv")))');
  await button(page, "Share").click();
  const zip = await downloaded(page, button(page, "Zip"));
  await page.keyboard.press("Escape");
  await openProject(page, "sent");
  await pickFile(page, "work.zip", zip);
  await expect(editor(page)).toContainText("# received");
  await open(page, site.url);
  await runToEnd(page);
  await expect(output(page).locator("pre")).toHaveText("2.0");
  await openProject(page, "sent");
  await runToEnd(page);
  await expect(output(page).locator("pre")).toHaveText("1.0");
});

test("nothing of one project shows under the next, or travels in its link", async ({ page }) => {
  await open(page, site.url);
  await addFile(page, "secret.csv", "1\n");
  await showView(page, "Variables");
  await run(page, "hidden = 7\nprint(hidden)");
  await expect(view(page)).toContainText("hidden");
  await run(page, '# busy\nwrite(seq(1, 2), "early.csv", format="csv")\nprint("going")\nwhile (TRUE) {}');
  await expect(output(page)).toContainText("going");

  await newProject(page);
  await expect(output(page)).toHaveText(/^Output(Expand)?Nothing runs until/);
  await expect(button(page, "Stop")).toBeDisabled();
  await showView(page, "Variables");
  await expect(view(page)).toContainText("Run the script");
  await button(page, "Share").click();
  await expect(page.getByRole("dialog")).toContainText("The whole of main.dml");
  await expect(page.locator("body")).not.toContainText("secret");
  await page.keyboard.press("Escape");
  await run(page, "print(6 * 7)");
  await expect(output(page)).toContainText("42");
  await openProject(page, "busy");
  await expect(button(page, "early.csv")).toBeVisible();
});

test("Stop in a long product keeps what was written, and a shorter list replaces a longer one", async ({ page }) => {
  await open(page, site.url);
  await run(page, 'L = list(1, 2, 3)\nwrite(L, "L")');
  await expect(output(page).getByRole("status")).toContainText("Finished");
  await run(page, 'L = list(7)\nwrite(L, "L")\nX = rand(rows=9000, cols=9000)\nprint("going")\nprint(max(X %*% X))');
  await expect(output(page)).toContainText("going");
  await button(page, "Stop").click();
  await expect(output(page).getByRole("status")).toHaveText("Stopped");
  await run(page, 'L = read("L")\nprint(length(L) + " " + as.scalar(L[1]))');
  await expect(output(page)).toContainText("1 7");
});
