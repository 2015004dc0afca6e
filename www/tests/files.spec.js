// Files as people save them, through the JavaScript interface and on the page.

import { gzipSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { strToU8, zipSync } from "fflate";
import { addFile, button, editor, newProject, open, output, pickFile, run, runToEnd, write } from "./playground.js";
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

  expect(await dialect(inWindows1252(GERMAN))).toMatchObject({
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
      { name: "Umsatz", type: "double", missing: 0, distribution: { min: 58.5, max: 1080.25 } },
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

test("the inserted line works for each way of saving, and an empty field is missing", async ({ page }) => {
  const tables = [
    "a;b\n1,5;\n2,5;4\n",
    "Survey 2024\na,b\n1.5,NA\n2.5,4\n",
    "sep=;\na;b\n1.5;\n2.5;4\n",
    "2019,2020\n1.5,\n2.5,4\n",
  ];
  await open(page, site.url);
  for (const table of tables) {
    await newProject(page);
    await write(page, 'print(toString(X, linesep=";", decimal=1))');
    await addFile(page, "t.csv", table);
    await expect(page.locator(".preview")).toContainText("1 missing");
    await button(page, "Insert this line").click();
    await runToEnd(page);
    await expect(output(page).locator("pre"), table).toHaveText("1.5 NaN;2.5 4.0;");
  }
});

test("each part of the dialect can be corrected, and the line goes into a script", async ({ page }) => {
  await open(page, site.url);
  await write(page, 'print(toString(X, linesep=";", decimal=1))');
  await addFile(page, "notes.log", "0|0\n7|8\n1,5|-\n");
  await button(page, "New file").click();
  await page.getByLabel("The new file's path").fill("notes.txt");
  await page.keyboard.press("Enter");
  await button(page, "notes.log").click();
  await page.getByLabel("Separator").selectOption("bar");
  await page.getByLabel("Decimal mark").selectOption("comma");
  for (const [label, text] of [
    ["Lines to skip", "1"],
    ["Missing", "-"],
  ]) {
    await page.getByLabel(label).fill(text);
    await page.getByLabel(label).press("Enter");
  }
  await expect(button(page, "Insert this line")).toBeEnabled();
  await page.getByLabel("Header").check();
  await button(page, "Insert this line").click();
  await runToEnd(page);
  await expect(output(page).locator("pre")).toHaveText("1.5 NaN;");
});

function workbook(rows) {
  const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const text = (place, value) => `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const row = (at) =>
    `<row r="${at}">${text(`A${at}`, "01000")}<c r="B${at}" s="1"><v>45292</v></c><c r="C${at}"><v>0.5</v></c></row>`;
  const head = `<row r="1">${text("A1", "code")}${text("B1", "day")}${text("C1", "share")}</row>`;
  const parts = {
    "xl/workbook.xml": `<workbook ${main} xmlns:r="${relations}"><sheets><sheet name="One" sheetId="1" r:id="r1"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="r1" Type="${relations}/worksheet" Target="worksheets/sheet1.xml"/><Relationship Id="r2" Type="${relations}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml": `<styleSheet ${main}><cellXfs count="2"><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
    "xl/worksheets/sheet1.xml": `<worksheet ${main}><sheetData>${head}${Array.from({ length: rows }, (_, at) => row(at + 2)).join("")}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])));
}

test("a workbook becomes a table, with its codes and dates as they are", async ({ page }) => {
  await open(page, site.url);
  await write(page, "print(sum(as.matrix(F[, 3])))");
  await pickFile(page, "sales.xlsx", workbook(10_000));
  await expect(page.getByRole("region", { name: "Preview of sales.csv" })).toContainText("010002024-01-010.5");
  await button(page, "Insert this line").click();
  await runToEnd(page);
  await expect(output(page)).toContainText("5000.0");
});

test("a large file is parsed once, and what a script does to its matrix does not last", async ({ page }) => {
  await startEngine(page);
  const runs = await page.evaluate(async () => {
    const run = async (blob) => {
      const script = 'X = read("f.csv")\nX[1, 1] = X[1, 1] + 1\nprint(sum(X))';
      const { stdout, diagnostics } = await engine.run(script, { files: { "f.csv": blob } });
      return [stdout, diagnostics.some(({ message }) => message.includes("not parsed again"))];
    };
    const [ones, twos] = ["1,1\n", "2,2\n"].map((row) => new Blob([row.repeat(1_200_000)]));
    return [await run(ones), await run(ones), await run(twos)];
  });
  expect(runs).toEqual([
    ["2400001.0\n", false],
    ["2400001.0\n", true],
    ["4800001.0\n", false],
  ]);
});

test("a file that no script reads takes no memory, and any thread can read one", async ({ page }) => {
  await startEngine(page);
  const { stdout, memoryBytes } = await page.evaluate(async () => {
    const parts = Array.from({ length: 40 }, (_, at) => [`p${at + 1}.csv`, new Blob([`${at + 1}\n`])]);
    const files = { "unused.bin": new Blob([new Uint8Array(200e6)]), ...Object.fromEntries(parts) };
    const script = 'R = matrix(0, 40, 1)\nparfor (i in 1:40) R[i] = read("p" + i + ".csv")\nprint(sum(R))';
    const { stdout, memoryBytes } = await engine.run(script, { files });
    return { stdout, memoryBytes };
  });
  expect(stdout).toBe("820.0\n");
  expect(memoryBytes).toBeLessThan(200e6);
});
