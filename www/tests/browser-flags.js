/** Keep Chromium from calling home, which stalls it on a closed network. */
export const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** build.sh finds the browser. */
export const launchOptions = { executablePath: process.env.CHROMIUM, args: CHROMIUM_FLAGS };
