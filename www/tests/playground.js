// Using the page, for the tests, the benchmark and the screenshot.

import { expect } from "@playwright/test";

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const editor = (page) => page.getByRole("textbox", { name: "DML script" });
export const output = (page) => page.getByRole("region", { name: "Output" });
export const view = (page) => page.locator(".explanation > .view");

export async function open(page, url) {
  await page.goto(url);
  try {
    await expect(button(page, "Run")).toBeEnabled({ timeout: 30_000 });
  } catch (cause) {
    const [notices, workers] = [
      await page.getByRole("alert").allTextContents(),
      page.workers().map((own) => own.url()),
    ];
    throw new Error(`The engine did not start: ${JSON.stringify({ notices, workers })}`, { cause });
  }
}

/** Replaces the script. `fill` would select behind the editor's back, and any redraw would then drop the selection. */
export async function write(page, script) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(script);
}

export async function run(page, script) {
  await write(page, script);
  await button(page, "Run").click();
}

/** Key by key, as a person does. */
export async function type(page, text) {
  await page.keyboard.type(text, { delay: 25 });
}

export async function openProjects(page) {
  await page.getByRole("button", { name: /^Projects:/ }).click();
  return page.getByRole("dialog", { name: "Projects" });
}

export async function newProject(page) {
  await button(await openProjects(page), "New project").click();
  await expect(editor(page)).toBeFocused();
}

export async function openExample(page, title) {
  await button((await openProjects(page)).getByRole("list", { name: "Examples" }), title).click();
  await expect(editor(page)).toBeFocused();
}

export const saved = (page) => expect(page.locator(".saving")).toHaveText("Saved");

export const VIEWS = {
  Results: ["Variables"],
  Plan: ["Operators", "Passes", "Calls", "Decisions"],
  Performance: ["Profile", "Parallel", "Compare"],
  Cluster: ["Cluster"],
};

export async function showView(page, title) {
  const [group, titles] = Object.entries(VIEWS).find(([, titles]) => titles.includes(title));
  await page.getByRole("tab", { name: group }).first().click();
  if (titles.length > 1) await button(page.locator(".tabs.inner").first(), title).click();
}

export async function runToEnd(page) {
  await button(page, "Run").click();
  await expect(output(page).getByRole("status")).toContainText("Finished", { timeout: 30_000 });
}

export async function share(page) {
  await button(page, "Share").click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await button(page.getByRole("dialog"), "Close").click();
  return link;
}

/** Gives a function that lists every text which the element has had since, however briefly. */
export async function watchText(page, selector) {
  const texts = await page.evaluateHandle((selector) => {
    const seen = [];
    const note = () => seen.push(document.querySelector(selector)?.textContent ?? "");
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
    note();
    return seen;
  }, selector);
  return () => texts.jsonValue();
}

export async function pickFile(page, name, content) {
  await page.getByLabel("Add files").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
}

export async function addFile(page, name, content) {
  await pickFile(page, name, content);
  await expect(button(page, name)).toBeAttached();
  await saved(page);
}

export async function downloaded(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return Buffer.concat(await (await download.createReadStream()).toArray());
}
