import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { sameOutput } from "./same-output.js";
import { serveSite } from "./site.js";

const EXTERNALS = `
  export const doubled = ({ rows, cols, values }) => [{ rows, cols, values: values.map((value) => 2 * value) }, rows];
  export const shout = ({ names, columns }) => ({ names, columns: columns.map((cells) => cells.map((cell) => cell + "!")) });
  export default () => { throw new Error("no luck"); };`;

let site;
test.beforeAll(async () => {
  site = await serveSite({ extra: { "externals.js": EXTERNALS } });
});
test.afterAll(() => site.close());
test.beforeEach(async ({ page }) => {
  await page.goto(`${site.url}blank.html`);
  await page.evaluate(async () => {
    globalThis.createEngine = (await import("/hopscotch.js")).createEngine;
    globalThis.engine = await createEngine();
  });
});

test("the conformance cases", async ({ page }) => {
  const root = new URL("../../tests/conformance/", import.meta.url);
  const all = readdirSync(root, { recursive: true });
  const read = (path) => readFileSync(new URL(path, root), "utf8");
  const cases = all.filter((path) => /^\w+\/\w+\.dml$/.test(path));
  expect(cases.length).toBeGreaterThan(400);
  for (const path of cases) {
    const [source, folder] = [read(path), `${path.split("/")[0]}/`];
    const words = /^# args: -\w+ (.*)/m.exec(source)?.[1].replaceAll("{tmp}", "tmp").split(" ") ?? [];
    const unquoted = words.map((word) => word.replace(/^(['"])(.*)\1$/, "$2"));
    const args = Object.fromEntries(
      unquoted.map((word, at) => (word.includes("=") ? word.split("=") : [at + 1, word])),
    );
    const data = all.filter((other) => other.startsWith(`${folder}data/`) && other.includes("."));
    const files = Object.fromEntries(
      data.map((other) => [other.slice(folder.length), new Uint8Array(readFileSync(new URL(other, root)))]),
    );
    const { ok, stdout, diagnostics } = await page.evaluate(
      ([source, options]) =>
        engine.run(source, options).then(({ ok, stdout, diagnostics }) => ({ ok, stdout, diagnostics })),
      [source, { args, files }],
    );
    if (all.includes(path.replace(/dml$/, "err"))) {
      const [line, words] = read(path.replace(/dml$/, "err")).trim().split("\n");
      const error = diagnostics.find(({ severity }) => severity === "error");
      const places = error ? [error, ...error.trace].filter(({ file }) => file === "main.dml") : [];
      expect
        .soft(
          places.map((place) => `line ${place.line}`),
          path,
        )
        .toContain(line);
      expect.soft(error?.message, path).toContain(words);
    } else {
      expect
        .soft(
          ok && sameOutput(read(path.replace(/dml$/, "out")), stdout),
          `${path}: ${diagnostics[0]?.message ?? stdout}`,
        )
        .toBe(true);
    }
  }
});

test("arguments, files, streamed output and plans", async ({ page }) => {
  const { outcome, streamed, written, compiled } = await page.evaluate(async () => {
    const source = 'X = read("in/x.csv", format="csv") * $k\nprint($1)\nwrite(X, "y.csv", format="csv")';
    const options = { args: { k: "2", 1: "hello" }, files: { "./in/x.csv": new TextEncoder().encode("1,2\n3,4") } };
    let streamed = "";
    const outcome = await engine.run(source, { ...options, onOutput: (text) => (streamed += text) });
    return {
      outcome,
      streamed,
      written: new TextDecoder().decode(outcome.files["y.csv"]),
      compiled: await engine.compile(source, options),
    };
  });
  expect([outcome.ok, outcome.stdout, streamed, written]).toEqual([true, "hello\n", "hello\n", "2.0,4.0\n6.0,8.0\n"]);
  expect(compiled.plan.functions[0].blocks[0].nodes[0]).toMatchObject({ label: "read", rows: 2, cols: 2 });
  await expect(page.evaluate(() => engine.run("x = 1", { disable: ["magic"] }))).rejects.toThrow(
    "there is no pass `magic`",
  );
});

test("an abort resolves with the output so far, and other calls go on", async ({ page }) => {
  const results = await page.evaluate(async () => {
    const [first, second] = [new AbortController(), new AbortController()];
    const started = Promise.withResolvers();
    const endless = engine.run('print("so far")\nparfor (i in 1:4) while (TRUE) {}', {
      signal: first.signal,
      onOutput: started.resolve,
    });
    const [dropped, waiting] = [engine.run("print(1)", { signal: second.signal }), engine.run("print(2)")];
    await started.promise;
    second.abort();
    const meanwhile = [await dropped, await engine.compile("x = 1")];
    first.abort();
    return [...meanwhile, await endless, await waiting].map(({ ok, stdout }) => [ok, stdout]);
  });
  expect(results).toEqual([
    [false, ""],
    [true, undefined],
    [false, "so far\n"],
    [true, "2\n"],
  ]);
});

test("the engine keeps no earlier run's results alive", async ({ page }) => {
  await page.evaluate(async () => {
    globalThis.written = new WeakRef((await engine.run('write(seq(1, 9), "X")')).files.X);
    await engine.run("print(1)");
  });
  await page.requestGC();
  expect(await page.evaluate(() => written.deref())).toBeUndefined();
});

test("an export has its data, however the paths were written", async ({ page }) => {
  const { data } = await page.evaluate(() =>
    engine.export('print(sum(read("a/b.csv", format="csv")) + sum(read("./c.csv", format="csv")))', {
      files: { "./a//b.csv": "1", "a/../c.csv": "2", "unread.csv": "3" },
    }),
  );
  expect(data).toEqual({ "a/b.csv": "1", "c.csv": "2" });
});

test("external functions are loaded by each worker", async ({ page }) => {
  const { stdout, diagnostics } = await page.evaluate(async () => {
    const module = "externals.js";
    const doubled = { module, export: "doubled", pure: true, shapes: [{ rows: { rowsOf: 0 }, cols: 1 }] };
    const own = await createEngine({
      threads: 3,
      externals: { doubled, shout: { module, export: "shout" }, fail: { module } },
    });
    return own.run(`
      twice = externalFunction(Matrix[Double] X) return (Matrix[Double] Y, Integer n) implemented in (classname="doubled")
      shout = externalFunction(Frame[String] F) return (Frame[String] G) implemented in (classname="shout")
      fail = externalFunction() implemented in (classname="fail")
      R = matrix(0, 200, 1)
      parfor (i in 1:200) { [Y, n] = twice(seq(1, i)); R[i] = max(Y) + n }
      print(sum(R) + as.scalar(shout(as.frame("hi"))))
      fail()`);
  });
  expect(stdout).toBe("60300.0hi!\n");
  expect(diagnostics[0]).toMatchObject({ message: 'in "fail": Error: no luck', trace: [{ line: 8 }] });
});

test("a million by a million matrix with five million entries", async ({ page }) => {
  const { stdout, diagnostics } = await page.evaluate(() =>
    engine.run(`n = 1000000; k = seq(0, 5 * n - 1)
      G = table(k %/% 5 + 1, (k * 7919) %% n + 1, 1, n, n)
      H = G + t(G) * 2 + diag(matrix(1, n, 1))
      print(sum(G != 0) + " " + sum(H) + " " + sum(G %*% G) + " " + max(G %*% matrix(1, n, 1)) + " " + sum(colSums(G ^ 2)))
      B = rbind(G, G)
      print(sum(B[n / 2 + 1:n * 3 / 2, ]) + " " + sum(matrix(cbind(G, G), n * 2, n)) + " " + sum(G / rowSums(G)))`),
  );
  expect([diagnostics, stdout]).toEqual([[], "5000000.0 1.6E7 2.5E7 5.0 5000000.0\n5000000.0 1.0E7 1000000.0\n"]);
});

test("the deepest scripts allowed fit the browser's stack", async ({ page }) => {
  const scripts = [
    `x = sum(rand(min=1, max=1))\nprint(${"abs(".repeat(495)}x${")".repeat(495)})`,
    `x = sum(rand(min=1, max=1))\n${"if (x > 0) for (i in 1:x) ".repeat(99)}print(${"ifelse(x < 0, 0, -".repeat(100)}x${")".repeat(100)})`,
    "f = function(Integer n) { parfor (i in 1:1) if (n < 99) f(n + 1) else print(1.0) }\nf(1)",
    "f = function(Integer n) return (Double r) { if (n == 0) r = 1.0 else r = f(n - 1) }\nprint(f(100000))",
  ];
  for (const script of scripts) {
    const answers = await page.evaluate(
      async (script) => [(await engine.compile(script)).ok, (await engine.run(script)).stdout],
      script,
    );
    expect(answers).toEqual([true, "1.0\n"]);
  }
});
