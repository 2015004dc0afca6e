// The longest that the page's own thread is busy while typing and panning, with `glm`'s plan open.

import { editor, open, write } from "../tests/playground.js";

// The family comes from data, so that no branch of the library can be removed.
const SCRIPT = `X = rand(rows=1000, cols=10, seed=1)
k = as.integer(max(X) + 1)
print(sum(glm(X=X, Y=X[, 1], dfam=k, vpow=min(X), link=k, lpow=mean(X), icpt=k, verbose=k > 1)))
`;

export async function page({ freshPage, url }) {
  const page = await freshPage();
  await open(page, url);
  await write(page, SCRIPT);
  await page.getByLabel("Function").selectOption("glm");
  await page.locator(".node").first().waitFor();
  const operators = await page.evaluate(async (source) => {
    const { plan } = await (await (await import("/hopscotch.js")).createEngine({ threads: 1 })).compile(source);
    return JSON.stringify(plan.functions).match(/"kind":"(operator|call)"/g).length;
  }, SCRIPT);
  await page.evaluate(() => {
    globalThis.tasks = [];
    new PerformanceObserver((list) => tasks.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: "longtask",
    });
  });
  const longest = async () => {
    await page.waitForTimeout(1000);
    const tasks = await page.evaluate(() => tasks.splice(0));
    return tasks.length > 0 ? `${Math.max(...tasks)} ms` : "under 50 ms";
  };

  await longest();
  await editor(page).press("Control+End");
  for (const delay of [40, 250]) await page.keyboard.type("print(max(X * 2) + 17)\n", { delay });
  const typing = await longest();
  const { x, y, width, height } = await page.locator(".plan").boundingBox();
  for (let step = 0; step < 30; step++) {
    await page.mouse.move(x + width / 2, y + height - 40);
    await page.mouse.down();
    await page.mouse.move(x + width / 2 - 30, y + 40, { steps: 8 });
    await page.mouse.up();
    await page.mouse.wheel(0, 500);
  }
  console.table({ [`${operators} operators`]: { typing, panning: await longest() } });
}
