// The worker that owns the WebAssembly instance. It compiles, starts runs on the pool and passes on their output.

import {
  buildPool,
  builtInFunctions,
  initSync,
  Job,
  libraryText,
  loadWantedFiles,
  StoredFile,
  setUp,
} from "../../pkg/hopscotch.js";
import { provideImports } from "./imports.js";
import { DownloadError, fetchModule, largestMemory, PAGE_BYTES } from "./module.js";
import type {
  Externals,
  FromCoordinator,
  FromPoolWorker,
  Progress,
  Request,
  RequestKind,
  ToCoordinator,
  ToPoolWorker,
} from "./protocol.js";
import type { Content } from "./types.js";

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
  send({ kind: "answer", id, json, variables: job.variables(), memoryBytes: memory.buffer.byteLength });
}

/** Files go out as they are written, so they outlive workers that have to be ended. */
function sendProgress(id: number, job: Job): void {
  const text = job.takeOutput();
  const remarks = job.takeRemarks();
  const [removed, written] = job.takeFileChanges() as [string[], Progress["written"]];
  if (!text && !remarks && removed.length === 0 && written.size === 0) return;
  const buffers = Array.from(written.values(), (bytes) => bytes.buffer);
  send({ kind: "output", id, text, remarks, removed, written }, buffers);
}

function look(): void {
  if (!running) return;
  loadWantedFiles();
  const { id, job } = running;
  const json = job.answer();
  sendProgress(id, job);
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
  worker.onerror = () => send({ kind: "crashed", message: "a worker could not be loaded", isFailedDownload: true });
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
  const [module] = await Promise.all([fetchModule(), provideImports(externals, look)]);
  send({ kind: "downloaded" });
  const largest = largestMemory();
  ({ memory } = initSync({ module, memory: largest.memory }));
  setUp(largest.maximum * PAGE_BYTES);
  await Promise.all(Array.from({ length: workers }, () => startPoolWorker({ module, memory, externals })));
  buildPool(workers);
  send({ kind: "ready" });
}

const compilesNothing = (kind: RequestKind): boolean => ["dialect", "decode", "question"].includes(kind);

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

function bytesOf(content: Content): Uint8Array {
  if (typeof content === "string") return new TextEncoder().encode(content);
  if (content instanceof Blob) return new Uint8Array(new FileReaderSync().readAsArrayBuffer(content));
  return ArrayBuffer.isView(content)
    ? new Uint8Array(content.buffer, content.byteOffset, content.byteLength)
    : new Uint8Array(content);
}

async function prepare(kind: RequestKind, { files, ...request }: Request): Promise<Job> {
  const job = new Job({ ...request, kind, externals });
  if (kind === "calibrate") return job;
  const kept = new Map<number, StoredFile>();
  for (const [path, { content, key }] of Object.entries(files)) {
    const known = key === undefined ? undefined : blobs.get(key);
    const file = known ?? new StoredFile(() => bytesOf(content), content instanceof Blob ? content.size : undefined);
    job.addFile(path, file);
    if (key === undefined) file.free();
    else for (const map of [kept, blobs]) map.set(key, file);
  }
  // Such a job gets only some of the files, so it says nothing of which others are still in use.
  if (compilesNothing(kind)) return job;
  for (const [key, file] of blobs) if (!kept.has(key)) file.free();
  blobs = kept;
  return job;
}

function compile(id: number, job: Job): void {
  const json = job.compile();
  sendProgress(id, job);
  answer(id, json, job);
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
    if (compilesNothing(message.kind)) examine(id, job);
    else compile(id, job);
    job.free();
  }
}

// One at a time, so that a cancellation cannot overtake the run that it is for.
let queue = Promise.resolve();
addEventListener("message", ({ data }: MessageEvent<ToCoordinator>) => {
  queue = queue
    .then(() => handle(data))
    .catch((error) => {
      const isFailedDownload = error instanceof DownloadError;
      send({ kind: "crashed", message: isFailedDownload ? error.message : String(error), isFailedDownload });
    });
});
