// Lays out graphs away from the page's thread, in the order in which they are asked for.

import { type Drawn, layOut } from "./layout.js";

addEventListener("message", ({ data }: MessageEvent<string>) => {
  try {
    postMessage(layOut(JSON.parse(data) as Drawn[]));
  } catch {
    // dagre recurses, and a very long chain can be too deep for it.
    postMessage(null);
  }
});
