// One thread of the pool. It shares the coordinator's memory, and never returns to its event loop.

import { initSync, servePool } from "../../pkg/hopscotch.js";
import { provideImports } from "./imports.js";
import type { FromPoolWorker, ToPoolWorker } from "./protocol.js";

/** Running past it would overwrite the heap. The deepest scripts that are allowed use under 0.5 MiB of it. */
const STACK_BYTES = 4 << 20;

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
