// Prints the settings with which `wasm-pack test` starts its browsers.

import { CHROMIUM_FLAGS } from "./browser-flags.js";

const settings = {
  "goog:chromeOptions": { binary: process.env.CHROMIUM, args: CHROMIUM_FLAGS },
  "moz:firefoxOptions": { binary: process.env.FIREFOX },
};
console.log(JSON.stringify(settings));
