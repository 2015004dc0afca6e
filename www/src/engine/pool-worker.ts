// One thread of the pool. It shares the coordinator's memory, and never returns to its event loop.

import { initSync, servePool } from "../../pkg/hopscotch.js";
import { provideImports } from "./imports.js";
import type { FromPoolWorker, ToPoolWorker } from "./protocol.js";

/** Larger than the browser's own stack can fill: running past this one would overwrite the heap. */
const STACK_BYTES = 16 << 20;

const send = (message: FromPoolWorker): void => postMessage(message);

addEventListener("message", async ({ data: { module, memory, externals } }: MessageEvent<ToPoolWorker>) => {
  try {
    await provideImports(externals, () => send({ kind: "wake" }));
    initSync({ module, memory, thread_stack_size: STACK_BYTES });
    send({ kind: "ready" });
    servePool();
  } catch (error) {
    send({ kind: "crashed", message: String(error) });
  }
});
