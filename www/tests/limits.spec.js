// Scripts that ask for too much, and workers that die.

import { readdirSync, readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { addFile, button, editor, newProject, open, output, run, view } from "./playground.js";
import { serveSite } from "./site.js";

let site;
test.beforeAll(async () => {
  site = await serveSite();
});
test.afterAll(() => site.close());

const status = (page) => output(page).getByRole("status");

test("too much memory or output is an error, and the engine goes on", async ({ page }) => {
  await page.goto(`${site.url}blank.html`);
  await page.evaluate(async () => {
    globalThis.engine = await (await import("/hopscotch.js")).createEngine();
  });
  const cases = [
    ["print(max(rand(rows=2e4, cols=2e4)))", "a browser allows 2.1 GB in one piece", 2],
    ["while (TRUE) { X = X + 1; L = append(L, X) }", "the limit is 4.0 GB", 2],
    ['print(toString(frame("a", rows=3e4, cols=3e4)))', "not enough memory", 2],
    // The distinct values are collected in a plain vector.
    ["L = list(matrix(1, 2e8, 1), seq(1, 2e8)); print(countDistinct(as.matrix(L[2])))", "not enough memory", 2],
    ["s = toString(X[1:100], decimal=300); while (TRUE) print(s)", "after printing 64 MiB", 1],
  ];
  for (const [line, message, where] of cases) {
    const script = `X = seq(1, 2e7); L = list()\n${line}\nprint(length(L))`;
    const diagnostics = await page.evaluate(async (script) => (await engine.run(script)).diagnostics, script);
    expect(diagnostics.at(-1), line).toMatchObject({ message: expect.stringContaining(message), line: where });
  }
  expect(await page.evaluate(async () => (await engine.run("print(6 * 7)")).stdout)).toBe("42\n");
});

test("the largest matrix finds room after a run that filled the memory", async ({ page }) => {
  await page.goto(`${site.url}blank.html`);
  const outputs = await page.evaluate(async () => {
    const engine = await (await import("/hopscotch.js")).createEngine();
    // Some of the small blocks between the matrices outlive the run.
    const three = `L = list()
      for (i in 1:3) {
        L = append(L, matrix(i, 1.125e8, 1))
        for (j in 1:20000) L = append(L, "a" + j)
      }
      print(length(L))`;
    const one = "L = list()\nfor (i in 1:1) L = append(L, matrix(i, 2.375e8, 1))\nprint(length(L))";
    return [await engine.run(three), await engine.run(one)].map(({ stdout, diagnostics }) => [stdout, diagnostics]);
  });
  expect(outputs).toEqual([
    ["60003\n", []],
    ["1\n", []],
  ]);
});

test("the stacks of 32 threads leave most of the memory free", async ({ page }) => {
  await page.goto(`${site.url}blank.html`);
  const memoryBytes = await page.evaluate(async () => {
    const engine = await (await import("/hopscotch.js")).createEngine({ threads: 32 });
    return (await engine.run("print(1)")).memoryBytes;
  });
  expect(memoryBytes).toBeLessThan(160e6);
});

test("a flood of output leaves only the rows in sight on the page, and all of it can be reached", async ({ page }) => {
  await open(page, site.url);
  await run(page, "i = 0\nwhile (TRUE) { i = i + 1; print(i) }");
  await expect(output(page).locator("pre")).toContainText(/\d{6}/);
  await button(page, "Stop").dispatchEvent("click");
  await expect(status(page)).toHaveText(/Stopped|Failed/);
  const shown = async () => (await output(page).locator("pre").textContent()).split("\n");
  const count = (
    await output(page)
      .getByRole("button", { name: /^Download/ })
      .textContent()
  ).replace(/\D/g, "");
  await expect.poll(async () => (await shown()).at(-1)).toBe(count);
  expect((await shown()).length).toBeLessThan(60);
  await page.locator(".printed").evaluate((pane) => pane.scrollTo(0, 0));
  await expect.poll(async () => (await shown())[0]).toBe("1");
});

test("a failed download is called that", async ({ page }) => {
  const module = `assets/${readdirSync("dist/assets").find((name) => name.startsWith("hopscotch_bg"))}`;
  const faulty = await serveSite({ statuses: { [module]: 503 } });
  await page.goto(faulty.url);
  await expect(page.getByRole("alert")).toContainText("could not be downloaded: its host answered with status 503");
  faulty.close();
});

test("a browser that refuses 4 GiB gets a smaller memory", async ({ page }) => {
  const script = `assets/${readdirSync("dist/assets").find((name) => name.startsWith("coordinator"))}`;
  const stingy = `WebAssembly.Memory = new Proxy(WebAssembly.Memory, { construct(Memory, [limits]) {
    if (limits.maximum > 16384) throw new RangeError("out of memory");
    return new Memory(limits);
  } });`;
  const phone = await serveSite({ extra: { [script]: stingy + readFileSync(`dist/${script}`) } });
  await open(page, phone.url);
  await run(page, "print(6 * 7)\nprint(max(rand(rows=2e8, cols=1)))");
  await expect(output(page)).toContainText(/42.*the limit is 1.0 GB/s);
  phone.close();
});

test("a link that loops, recurses, floods or folds for ever leaves the page usable", async ({ page }) => {
  const scripts = [
    ["while (TRUE) {}", "Running"],
    ['while (TRUE) print("flood " + time())', "Running|Failed"],
    ["f = function(Integer n) { f(n + 1); print(n) }\nf(1)", "Failed"],
    [`x = "ab"\n${"x = x + x\n".repeat(60)}print(x)`, "Failed"],
    [`X = rand(rows=9, cols=9)\n${"if (sum(X) > 1) X = X %*% t(X) + 1\n".repeat(60_000)}print(sum(X))`],
  ];
  for (const [script, state] of scripts) {
    await open(page, `${site.url}#v2.${deflateSync(JSON.stringify({ script })).toString("base64url")}`);
    await expect(editor(page)).toContainText(script.slice(0, 8));
    if (state) {
      await button(page, "Run").click();
      await expect(status(page)).toHaveText(new RegExp(state), { timeout: 20_000 });
      await button(page, "Stop").dispatchEvent("click");
    }
    await newProject(page);
    await run(page, "print(max(rand(min=6, max=6)) * 7)");
    await expect(output(page)).toContainText("42.0", { timeout: 20_000 });
    await expect(view(page)).toContainText("print", { timeout: 20_000 });
  }
});

test("after a worker dies, files and output are intact and the engine restarts", async ({ page }) => {
  await open(page, site.url);
  await addFile(page, "X.mm", "%%MatrixMarket matrix array real general\n2 1\n20\n22\n");
  const script = 'print("total " + sum(read("X.mm")))\nwhile (TRUE) {}';
  for (let round = 0; round < 2; round++) {
    await run(page, script);
    await expect(status(page)).toHaveText("Running…");
    await expect(output(page)).toContainText("total 42.0");
    const coordinator = page.workers().findLast((worker) => worker.url().includes("coordinator"));
    await coordinator.evaluate(() => void setTimeout(() => reportError(new Error("it died"))));
    await expect(output(page)).toContainText(/total 42.0.*the engine stopped.*it died/s);
    await expect(editor(page)).toContainText("while (TRUE)");
  }
});

test("workers that never report are replaced, and the engine starts", async ({ page }) => {
  const script = `assets/${readdirSync("dist/assets").find((name) => name.startsWith("pool-worker"))}`;
  const extra = { [script]: "" };
  const faulty = await serveSite({ extra });
  const created = page.waitForEvent("worker", (worker) => worker.url().endsWith(script));
  const opened = open(page, faulty.url);
  const silent = await created;
  await silent.evaluate(() => {});
  delete extra[script];
  await opened;
  await run(page, "print(6 * 7)");
  await expect(output(page)).toContainText("42");
  expect(page.workers()).not.toContain(silent);
  faulty.close();
});

test("the page can reach nothing but its own site", async ({ page }) => {
  const other = await serveSite();
  await open(page, site.url);
  const directive = await page.evaluate((url) => {
    fetch(url, { mode: "no-cors" }).catch(() => {});
    return new Promise((resolve) =>
      addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective)),
    );
  }, other.url);
  expect(directive).toBe("connect-src");
  await run(page, `print(sum(read("${other.url}icon.svg", format="csv")))`);
  await expect(output(page)).toContainText("there is no such file");
  other.close();
});

test("500 cycles of run, stop and edit leave no more memory or workers", async ({ page, context }) => {
  test.setTimeout(400_000);
  await page.addInitScript(() => {
    // The engine reports its memory with each run.
    globalThis.Worker = class extends Worker {
      constructor(...given) {
        super(...given);
        this.addEventListener("message", ({ data }) => {
          globalThis.engineBytes = data?.memoryBytes ?? globalThis.engineBytes;
        });
      }
    };
  });
  await open(page, site.url);
  const session = await context.newCDPSession(page);
  const cycles = async (from, to) => {
    // In one call, since the browser keeps the code of each.
    await page.evaluate(
      async ([from, to]) => {
        for (let cycle = from; cycle < to; cycle++) {
          // Pasted, since the browser's own undo history would hold on to a thousand typed versions.
          const [content, clipboardData] = [document.querySelector(".cm-content"), new DataTransfer()];
          clipboardData.setData(
            "text/plain",
            `X = rand(rows=300, cols=300)\nprint("cycle ${cycle}")
          parfor (i in 1:2) { s = 0.0; while (s >= 0) s = sum(abs(X * ${cycle} - s) / ${cycle + 2} + 1) %% 7 }`,
          );
          content.dispatchEvent(new KeyboardEvent("keydown", { key: "a", ctrlKey: true }));
          content.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
          await new Promise((resolve) => setTimeout(resolve));
          const until = async (holds) => {
            while (!holds()) await new Promise((resolve) => setTimeout(resolve, 5));
          };
          const [run, stop] = document.querySelectorAll(".toolbar :is(.run, .stop)");
          run.click();
          await until(() => document.querySelector(".output pre")?.textContent.includes(`cycle ${cycle}\n`));
          stop.click();
          await until(() => !run.disabled);
          // Now and then the plan gets time to appear.
          if (cycle % 10 === 9)
            await until(() => document.querySelector(".view").textContent.includes(`cycle ${cycle}`));
        }
      },
      [from, to],
    );
    await page.waitForTimeout(1500);
    await session.send("HeapProfiler.collectGarbage");
    const { usedSize } = await session.send("Runtime.getHeapUsage");
    const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
    return {
      usedSize,
      nodes,
      jsEventListeners,
      engine: await page.evaluate(() => engineBytes),
      workers: page.workers().length,
    };
  };
  const [early, late] = [await cycles(0, 100), await cycles(100, 500)];
  console.log(early, late);
  expect(late.workers).toBeLessThanOrEqual(early.workers);
  for (const key of ["engine", "nodes", "jsEventListeners"]) expect(late[key], key).toBeLessThan(1.05 * early[key]);
  // The browser is still compiling the page's code, and the editor's history and the layouts are filling their bounds.
  expect(late.usedSize - early.usedSize).toBeLessThan(1e6);
});
