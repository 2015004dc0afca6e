import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { button, editor, open, output, run, share, write } from "./playground.js";
import { serveSite } from "./site.js";

let site;
test.beforeAll(async () => {
  site = await serveSite({ prefix: "/some/folder/" });
});
test.afterAll(() => site.close());

test("edit, run, stop, share, and open the link elsewhere", async ({ page, browser }) => {
  await open(page, site.url);
  await write(page, "X = rand(rows=3, cols=4)\nY = X %*% X");
  await expect(page.getByRole("list", { name: "Problems" })).toContainText("the columns of 3 x 4 do not match");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("X %*% X");

  await run(page, 'print("started")\nwhile (TRUE) {}');
  await expect(output(page)).toContainText("started");
  await button(page, "Stop").click();
  await expect(output(page).getByRole("status")).toHaveText("Stopped");

  await page.getByLabel("Script arguments").fill("n=7");
  await run(page, 'X = matrix(2, rows=$n, cols=4) + seq(1, $n)\nfor (i in 1:2) print("größe " + sum(exp(X * i) > 0))');
  await expect(output(page)).toContainText("größe 28.0\ngröße 28.0");
  await expect(page.locator(".shape").first()).toHaveText("7×4");
  await page.getByRole("button", { name: /^exp / }).click();
  await button(page, "block").first().click();
  const link = await share(page);

  const reader = await (await browser.newContext()).newPage();
  await open(reader, link);
  await expect(editor(reader)).toContainText('print("größe " + sum(exp(X * i) > 0))');
  await expect(reader.getByRole("button", { name: /^exp 7×4/ })).toHaveAttribute("aria-pressed", "true");
  await expect(button(reader, "block").first()).toHaveAttribute("aria-expanded", "false");
  await expect(output(reader)).toContainText("Nothing runs until you press Run.");
  await button(reader, "Run").click();
  await expect(output(reader)).toContainText("größe 28.0");
});

test("the library runs on a dropped file of 50,000 rows", async ({ page }) => {
  await open(page, site.url);
  const dataTransfer = await page.evaluateHandle(() => {
    const row = (_, at) => {
      const [a, b, c] = [(at % 2) * 10 + Math.sin(at), Math.sin(at * 0.7), Math.cos(at * 1.3) / 4];
      return [a, b, c, 2 * a - 3 * b].join(",");
    };
    const transfer = new DataTransfer();
    transfer.items.add(new File([`a,b,c,y\r\n${Array.from({ length: 50_000 }, row).join("\r\n")}`], "data.csv"));
    return transfer;
  });
  await editor(page).dispatchEvent("drop", { dataTransfer });
  await expect(button(page, "data.csv")).toBeVisible();
  await run(
    page,
    `D = read("data.csv", format="csv", header=TRUE)
    X = D[, 1:3]; side = 2 * (D[, 1] > 5) - 1
    print("lm " + toString(t(abs(lm(X=X, y=D[, 4], verbose=FALSE)))))
    w = l2svm(X=X, Y=side, intercept=TRUE, verbose=FALSE)
    print("svm " + mean(sign(X %*% w[1:3] + as.scalar(w[4])) == side))
    [P, V] = pca(X=X, K=1, scale=FALSE)
    print("pca " + toString(t(V), decimal=1))
    [C, Y] = kmeans(X=X, k=2, runs=32, seed=1)
    print("kmeans " + round(max(C[, 1]) - min(C[, 1])))
    write(C, "centres.csv", format="csv")`,
  );
  await expect(output(page).getByRole("status")).toContainText(/Finished in .*parfor on ([2-9]|\d\d) workers/);
  for (const line of ["lm 2.000 3.000 0.000", "svm 1.0", "pca 1.0", "kmeans 10.0"])
    await expect(output(page)).toContainText(line);
  await expect(page.locator(".plan")).toContainText("50000×4");
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: /centres\.csv \d/ }).click();
  expect(
    readFileSync(await (await download).path(), "utf8")
      .trim()
      .split("\n"),
  ).toHaveLength(2);
});

test("Stop works inside one long operator, under a flood of output, and without threads", async ({ browser }) => {
  const page = await (await browser.newContext({ serviceWorkers: "block" })).newPage();
  const plain = await serveSite({ isolated: false });
  const long = 'X = rand(rows=6000, cols=6000)\nprint("started")\nprint(sum(inv(X)))';
  for (const [url, script] of [
    [site.url, long],
    [site.url, 'while (TRUE) print("started")'],
    [plain.url, 'print("started")\nwhile (TRUE) {}'],
  ]) {
    await open(page, url);
    await run(page, script);
    await expect(output(page)).toContainText("started");
    await button(page, "Stop").click();
    await expect(output(page).getByRole("status")).toHaveText("Stopped", { timeout: 5000 });
    await run(page, "R = matrix(0, 3, 1)\nparfor (i in 1:3) R[i] = i\nprint(sum(R) * 7)");
    await expect(output(page)).toContainText("42.0");
  }
  await expect(page.locator(".limited")).toContainText("1 thread: this page is not isolated");
  plain.close();
});

test("a link and a draft of format version 1 open whole", async ({ page }) => {
  const check = async () => {
    await expect(editor(page)).toContainText('print("größe " + sum(exp(X)))');
    await expect(page.getByLabel("Script arguments")).toHaveValue("n=7");
    await expect(page.locator('.node[aria-pressed="true"]')).toContainText("rand");
  };
  await open(page, site.url + readFileSync("tests/samples/link-v1.txt", "utf8").trim());
  await check();
  await page.evaluate(
    (stored) => Object.assign(localStorage, stored),
    JSON.parse(readFileSync("tests/samples/draft-v1.json")),
  );
  await open(page, site.url);
  await check();
  expect(await page.evaluate(() => Object.keys(localStorage))).toEqual([]);
  await page.reload();
  await check();
});

test("a link is a stranger's input", async ({ page }) => {
  const link = (content) => `${site.url}#v1.${deflateSync(content).toString("base64url")}`;
  const markup = "<img src=x onerror=alert(1)>";
  await open(
    page,
    link(JSON.stringify({ script: `print("${markup}"); stop("\`${markup}\`")`, args: 3, view: { collapsed: {} } })),
  );
  await button(page, "Run").click();
  await expect(output(page).locator("li")).toContainText(markup);
  await expect(page.locator("main img")).toHaveCount(0);
  const refused = [
    [link('{"script":"print(1)"}').slice(0, -4), "cut short"],
    [link(" ".repeat(50 << 20)), "more than 8 MiB"],
    [`${site.url}#v9.a`, "newer"],
  ];
  for (const [url, message] of refused) {
    await page.goto(url);
    await expect(page.getByRole("alert")).toContainText(message);
  }
});
