// The worker that owns the WebAssembly instance. It compiles, starts runs on the pool and passes on their output.

import {
  buildPool,
  builtInFunctions,
  handleFailures,
  initSync,
  Job,
  libraryText,
  StoredFile,
  useBrowserDecoder,
} from "../../pkg/hopscotch.js";
import moduleUrl from "../../pkg/hopscotch_bg.wasm?url";
import { provideImports } from "./imports.js";
import type {
  Externals,
  FromCoordinator,
  FromPoolWorker,
  Request,
  RequestKind,
  ToCoordinator,
  ToPoolWorker,
} from "./protocol.js";

/** Output from the pool is fetched this often, so `print` never waits and a chatty loop cannot flood the page. */
const OUTPUT_INTERVAL_MS = 40;

const send = (message: FromCoordinator, transfer: Transferable[] = []): void => postMessage(message, { transfer });

let externals: Externals = {};
let memory: WebAssembly.Memory;
/** Firefox may collect a worker that nothing refers to. */
const pool: Worker[] = [];
let running: { id: number; job: Job } | undefined;
let blobs = new Map<number, StoredFile>();
let looking: ReturnType<typeof setInterval> | undefined;

function answer(id: number, json: string, job: Job): void {
  const files = job.writtenFiles() as Map<string, Uint8Array<ArrayBuffer>>;
  const buffers = Array.from(files.values(), (bytes) => bytes.buffer);
  send({ kind: "answer", id, json, files, variables: job.variables(), memoryBytes: memory.buffer.byteLength }, buffers);
}

function look(): void {
  if (!running) return;
  const { id, job } = running;
  const json = job.answer();
  const text = job.takeOutput();
  const remarks = job.takeRemarks();
  if (text || remarks) send({ kind: "output", id, text, remarks });
  if (json !== undefined) {
    answer(id, json, job);
    running = undefined;
    clearInterval(looking);
    // Without a pool, this is still inside the job's own `run`.
    queueMicrotask(() => job.free());
  }
}

function startPoolWorker(message: ToPoolWorker): Promise<void> {
  const worker = new Worker(new URL("./pool-worker.ts", import.meta.url), { type: "module" });
  pool.push(worker);
  worker.onerror = () => send({ kind: "crashed", message: "a worker could not be loaded" });
  worker.postMessage(message);
  return new Promise((resolve) => {
    worker.onmessage = ({ data }: MessageEvent<FromPoolWorker>) => {
      if (data.kind === "crashed") send(data);
      else if (data.kind === "ready") resolve();
      else look();
    };
  });
}

async function start(workers: number): Promise<void> {
  const [module] = await Promise.all([WebAssembly.compileStreaming(fetch(moduleUrl)), provideImports(externals, look)]);
  send({ kind: "downloaded" });
  ({ memory } = initSync({ module }));
  handleFailures();
  useBrowserDecoder();
  await Promise.all(Array.from({ length: workers }, () => startPoolWorker({ module, memory, externals })));
  buildPool(workers);
  send({ kind: "ready" });
}

const isAboutOneFile = (kind: RequestKind): boolean => kind === "dialect" || kind === "decode";

async function prepare(kind: RequestKind, { files, ...request }: Request): Promise<Job> {
  const job = new Job({ ...request, kind, externals });
  if (kind === "calibrate") return job;
  const kept = new Map<number, StoredFile>();
  for (const [path, { content, key }] of Object.entries(files)) {
    const known = key === undefined ? undefined : blobs.get(key);
    const file = known ?? new StoredFile(new Uint8Array(await new Blob([content as BlobPart]).arrayBuffer()));
    job.addFile(path, file);
    if (key === undefined) file.free();
    else for (const map of [kept, blobs]) map.set(key, file);
  }
  // A look at one file says nothing of which others are still in use.
  if (isAboutOneFile(kind)) return job;
  for (const [key, file] of blobs) if (!kept.has(key)) file.free();
  blobs = kept;
  return job;
}

function examine(id: number, job: Job): void {
  try {
    send({ kind: "answer", id, json: job.examine() });
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    send({ kind: "refused", id, message: (error as Error).message });
  }
}

async function handle(message: ToCoordinator): Promise<void> {
  if (message.kind === "start") {
    externals = message.externals;
    return start(message.workers);
  }
  const { id } = message;
  if (message.kind === "cancel") return running?.id === id ? running.job.cancel() : undefined;
  if (message.kind === "library") {
    const file = message.request.source;
    return send({ kind: "answer", id, json: file ? JSON.stringify(libraryText(file) ?? null) : builtInFunctions() });
  }
  const job = await prepare(message.kind, message.request).catch((error: Error) =>
    send({ kind: "refused", id, message: error.message }),
  );
  if (job && (message.kind === "run" || message.kind === "calibrate")) {
    running = { id, job };
    looking = setInterval(look, OUTPUT_INTERVAL_MS);
    job.run(pool.length > 0);
  } else if (job) {
    if (isAboutOneFile(message.kind)) examine(id, job);
    else answer(id, job.compile(), job);
    job.free();
  }
}

// One at a time, so that a cancellation cannot overtake the run that it is for.
let queue = Promise.resolve();
addEventListener("message", ({ data }: MessageEvent<ToCoordinator>) => {
  queue = queue.then(() => handle(data)).catch((error) => send({ kind: "crashed", message: String(error) }));
});
