// The installed Firefox and WebKit, under classic WebDriver. Playwright drives only its own builds, and under
// WebDriver BiDi, a worker that another worker starts sometimes never loads.

import { spawn } from "node:child_process";
import { Builder } from "selenium-webdriver";
import { Driver, Options, ServiceBuilder } from "selenium-webdriver/firefox.js";
import { waitForServer } from "selenium-webdriver/http/util.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";

export async function startFirefox() {
  const options = new Options().setBinary(process.env.FIREFOX).addArguments("--headless");
  const driver = Driver.createSession(options, new ServiceBuilder(process.env.GECKODRIVER).build());
  return { driver, stop: () => driver.quit() };
}

/** It needs a display. Its build for Linux has shared memory only on request. */
export async function startWebKit({ hasSharedMemory }) {
  const port = await findFreePort();
  const env = { ...process.env, JSC_useSharedArrayBuffer: hasSharedMemory ? "1" : "0" };
  const words = ["--auto-servernum", "--server-args=-screen 0 1440x900x24", "WebKitWebDriver", `--port=${port}`];
  const server = spawn("xvfb-run", words, { env, detached: true, stdio: "ignore" });
  const url = `http://127.0.0.1:${port}`;
  await waitForServer(url, 30_000);
  const driver = await new Builder().usingServer(url).withCapabilities({ browserName: "MiniBrowser" }).build();
  return { driver, stop: () => driver.quit().finally(() => process.kill(-server.pid)) };
}
