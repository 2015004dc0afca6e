// Files as people save them, through the JavaScript interface and on the page.

import { gzipSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { addFile, button, editor, open, output, run, write } from "./playground.js";
import { serveSite } from "./site.js";

const GERMAN = "Umfrage\r\n\r\nName;Größe;Umsatz\r\nZoë;1,5;1.080,25\r\nJosé;n/a;58,5\r\n";
const inWindows1252 = (text) => Buffer.from(text, "latin1");
const inUtf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

let site;
test.beforeAll(async () => {
  site = await serveSite();
});
test.afterAll(() => site.close());

async function startEngine(page) {
  await page.goto(`${site.url}blank.html`);
  await page.evaluate(async () => {
    globalThis.engine = await (await import("/hopscotch.js")).createEngine();
  });
}

test("the engine tells a table's dialect, and takes corrections", async ({ page }) => {
  await startEngine(page);
  const dialect = (bytes, corrections) =>
    page.evaluate(
      ([bytes, corrections]) => engine.dialect(new Uint8Array(bytes), corrections),
      [[...bytes], corrections],
    );

  expect(await dialect(inWindows1252(GERMAN))).toEqual({
    encoding: "windows-1252",
    sep: ";",
    dec: ",",
    thousands: ".",
    skip: 2,
    header: true,
    naStrings: ["n/a"],
    rows: 2,
    columns: [
      { name: "Name", type: "string", missing: 0 },
      { name: "Größe", type: "double", missing: 1 },
      { name: "Umsatz", type: "double", missing: 0 },
    ],
    sample: [
      ["Zoë", "1,5", "1.080,25"],
      ["José", "n/a", "58,5"],
    ],
  });
  expect(await dialect(gzipSync("1::2\n3::4\n"))).toMatchObject({ sep: "::", header: false, rows: 2 });
  expect(await dialect(Buffer.from("1,2\n3,4\n"), { header: true })).toMatchObject({ header: true, rows: 1 });
  await expect(dialect([0, 1, 2, 3, 4, 5, 6])).rejects.toThrow("it is not a text file");
});

test("the detector of encodings is fetched only for a file that needs it", async ({ page, context }) => {
  const fetched = [];
  context.on("request", (request) => request.url().includes("detector") && fetched.push(request.url()));
  await startEngine(page);
  const firstName = (bytes) =>
    page.evaluate(
      async (bytes) => {
        const script = 'print(as.scalar(read("f.csv", data_type="frame", header=TRUE)))';
        return (await engine.run(script, { files: { "f.csv": new Uint8Array(bytes) } })).stdout;
      },
      [...bytes],
    );

  expect([await firstName(Buffer.from("name\nZoë\n")), fetched.length]).toEqual(["Zoë\n", 0]);
  expect(await firstName(inWindows1252("name\nZoë\n"))).toBe("Zoë\n");
  expect(await firstName(inUtf16("name\nZoë\n"))).toBe("Zoë\n");
  expect(fetched.length).toBeGreaterThan(0);
});

test("a warning outlasts a run whose workers are ended", async ({ page }) => {
  await startEngine(page);
  const { ok, diagnostics } = await page.evaluate(() => {
    const stop = new AbortController();
    const script = 'print(sum(read("X.csv")))\nprint(sum(inv(rand(rows=7000, cols=7000))))';
    const onOutput = () => setTimeout(() => stop.abort(), 1000);
    return engine.run(script, { files: { "X.csv": "1,\n2,3\n" }, signal: stop.signal, onOutput });
  });
  expect(ok).toBe(false);
  expect(diagnostics[0]).toMatchObject({ severity: "warning", message: expect.stringContaining("1 empty field") });
});

test("an export has a clean copy of what SystemDS would misread", async ({ page }) => {
  await startEngine(page);
  const copy = await page.evaluate(async () => {
    const { data } = await engine.export('print(sum(read("X.csv")))', { files: { "X.csv": "1,nan\n2,3\n" } });
    return new TextDecoder().decode(data["X.csv"]);
  });
  expect(copy).toBe("1.0,NaN\n2.0,3.0\n");
});

test("100 MB of short cells fit a frame", async ({ page }) => {
  await startEngine(page);
  const { stdout, memoryBytes } = await page.evaluate(async () => {
    const files = { "f.csv": new Blob(["a,b,c,d,e,f,g,h,i,j\n".repeat(5_000_000)]) };
    const script = 'F = read("f.csv", data_type="frame", header=FALSE)\nprint(nrow(F) + as.scalar(F[nrow(F), 10]))';
    const { stdout, memoryBytes } = await engine.run(script, { files });
    return { stdout, memoryBytes };
  });
  expect(stdout).toBe("5000000j\n");
  // The file itself, at most four times as much for the frame, and the engine's own needs.
  expect(memoryBytes).toBeLessThan(600e6);
});

test("long flat chains fit the browser's stack", async ({ page }) => {
  await startEngine(page);
  const arms = Array.from({ length: 3000 }, (_, arm) => `if (x == ${arm}) print(${arm}) else `).join("");
  const scripts = [
    [`x = time() * 0\nprint(${"x + 1 + ".repeat(10_000)}x)`, "10000\n"],
    [`X = rand(rows=2, cols=2, min=1, max=1)\nprint(sum(${"X * 2 - X + ".repeat(3000)}X))`, "12004.0\n"],
    [`x = time() * 0 + 2999\n${arms}print("none")`, "2999\n"],
  ];
  for (const [script, expected] of scripts) {
    const outcome = await page.evaluate(async (script) => {
      const [{ ok }, { stdout, diagnostics }] = [await engine.compile(script), await engine.run(script)];
      return { ok, stdout, diagnostics };
    }, script);
    expect(outcome).toEqual({ ok: true, stdout: expected, diagnostics: [] });
  }
});

test("the preview's line reads a spreadsheet's file", async ({ page }) => {
  await open(page, site.url);
  await write(page, "");
  await addFile(page, "umfrage.csv", inWindows1252(GERMAN));
  await expect(page.getByRole("region", { name: "Preview of umfrage.csv" })).toContainText("Zoë1,51.080,25");
  await button(page, "Insert this line").click();
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.insertText('\nprint(as.scalar(F[1, 1]) + " " + sum(as.matrix(F[, 3])))');
  await button(page, "Run").click();
  await expect(output(page)).toContainText("Zoë 1138.75");
});

test("a dropped script may be in UTF-16 or Windows-1252", async ({ page }) => {
  await open(page, site.url);
  await addFile(page, "wide.dml", inUtf16('word = function() return (String s) { s = "Größe" }\r\n'));
  await addFile(page, "narrow.dml", inWindows1252('word = function() return (String s) { s = "Zoë" }\r'));
  await expect(button(page, "narrow.dml")).toBeVisible();
  await button(page, "main.dml").click();
  await run(page, 'source("wide.dml") as wide\nsource("narrow.dml") as narrow\nprint(wide::word() + narrow::word())');
  await expect(output(page)).toContainText("GrößeZoë");
});
