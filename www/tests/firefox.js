// The installed Firefox, under classic WebDriver. Playwright drives only its own build, and under
// WebDriver BiDi, a worker that another worker starts sometimes never loads.

import { Driver, Options, ServiceBuilder } from "selenium-webdriver/firefox.js";

export function startFirefox() {
  const options = new Options().setBinary(process.env.FIREFOX).addArguments("--headless");
  return Driver.createSession(options, new ServiceBuilder(process.env.GECKODRIVER).build());
}
