// Compiles and runs DML in web workers. The caller's thread only passes messages.

import { Connection, type Reply } from "./connection.js";
import type { FileContent, Progress, Question, Request } from "./protocol.js";
import { Transcript } from "./transcript.js";
import type {
  Compiled,
  Content,
  Corrections,
  Definition,
  Diagnostic,
  Engine,
  EngineOptions,
  Exported,
  FileOutline,
  Options,
  Outcome,
} from "./types.js";

export type * from "./types.js";

/** Each thread's stack takes some of the module's 4 GiB. */
const MAX_THREADS = 32;
/** Memory never shrinks, and small things end up scattered over it. Past this size, the largest matrix may find no gap. */
const MAX_KEPT_MEMORY_BYTES = 2 ** 31 - 2 ** 27;

const DEFAULT_NAME = "main.dml";

const NO_PROFILE = {
  seconds: 0,
  operators: [],
  parfors: [],
  recompilations: [],
  timeline: [],
  timelineIsCut: false,
  recompilationCount: 0,
  recompilationSeconds: 0,
};

export async function createEngine({ threads, externals = {} }: EngineOptions = {}): Promise<Engine> {
  if (threads !== undefined && !(Number.isInteger(threads) && threads > 0)) {
    throw new RangeError(`threads must be a positive whole number, not ${threads}`);
  }
  const canShare = crossOriginIsolated && "SharedArrayBuffer" in globalThis;
  const workers = canShare ? Math.min(threads ?? navigator.hardwareConcurrency, MAX_THREADS) : 0;
  const located = mapValues(externals, (own) => ({ ...own, module: new URL(own.module, location.href).href }));
  const connection = new Connection(workers, located);
  await connection.start();
  let lastRun: Promise<unknown> = Promise.resolve();
  let rates: unknown;
  let calibration = new AbortController();

  async function compile(source: string, options: Options = {}): Promise<Compiled> {
    const reply = await connection.send("compile", { ...request(source, options), rates }, options.signal);
    return { plan: null, ...read(reply, options.name) };
  }

  async function run(source: string, options: Options = {}): Promise<Outcome> {
    const { signal, onOutput } = options;
    const [earlier, own] = [lastRun, { ...request(source, options), rates }];
    calibration.abort();
    const transcript = new Transcript();
    const collect = (progress: Progress): void => {
      transcript.add(progress);
      if (progress.text) onOutput?.(progress.text);
    };
    const replied = untilAborted(earlier, signal).then(async () => {
      const reply = await connection.send("run", own, signal, collect);
      if (reply.kind === "answer" && (reply.memoryBytes ?? 0) > MAX_KEPT_MEMORY_BYTES) connection.restart();
      return reply;
    });
    lastRun = afterAll(earlier, replied);
    const reply = await replied;
    const result = read(reply, own.name);
    // A run whose workers were ended gives no answer, but what it had warned of still holds.
    if (reply.kind !== "answer") result.diagnostics.unshift(...transcript.remarks);
    return {
      profile: { ...NO_PROFILE, threads: workers || 1 },
      ...result,
      stdout: transcript.stdout,
      files: transcript.files,
      removed: [...transcript.removed],
      variables: (reply.kind === "answer" && reply.variables) || [],
      memoryBytes: (reply.kind === "answer" && reply.memoryBytes) || 0,
    };
  }

  async function calibrate(): Promise<void> {
    calibration = calibration.signal.aborted ? new AbortController() : calibration;
    const { signal } = calibration;
    const replied = lastRun.then(() => connection.send("calibrate", request("", {}), signal));
    lastRun = afterAll(replied);
    const reply = await replied;
    if (signal.aborted) return calibrate();
    if (reply.kind === "answer") rates = JSON.parse(reply.json).rates;
  }

  async function outline(source: string, options: Options = {}): Promise<FileOutline[]> {
    return (await compile(source, { ...options, withOutline: true })).outline ?? [];
  }

  async function ask<T>(source: string, question: Question, options: Options = {}): Promise<T> {
    const reply = await connection.send("question", { ...request(source, options), question });
    return answerIn(reply);
  }

  async function exportScript(source: string, options: Options = {}): Promise<Exported> {
    const cleanCopies = new Transcript();
    const collect = (progress: Progress): void => cleanCopies.add(progress);
    const reply = await connection.send("export", request(source, options), options.signal, collect);
    // The texts by their paths, and the data's paths with their keys in `options.files`.
    const { ok, diagnostics, exported } = { exported: [[], []] as Record<0 | 1, [string, string][]>, ...read(reply) };
    const data = exported[1].map(([path, given]) => [path, options.files?.[given]]);
    return {
      ok,
      diagnostics,
      files: Object.fromEntries(exported[0]),
      data: { ...Object.fromEntries(data), ...cleanCopies.files },
    };
  }

  async function examine<T>(kind: "dialect" | "decode", content: Content, corrections?: Corrections): Promise<T> {
    const path = content instanceof File ? content.name : "the file";
    const own = { ...request(path, { files: { [path]: content } }), corrections: JSON.stringify(corrections) };
    return answerIn(await connection.send(kind, own));
  }

  async function library<T>(file: string, otherwise: T): Promise<T> {
    const reply = await connection.send("library", request(file, {}));
    return reply.kind === "answer" ? JSON.parse(reply.json) : otherwise;
  }

  return {
    threads: workers || 1,
    compile,
    run,
    calibrate,
    export: exportScript,
    outline,
    describe: (source, position, options) => ask(source, { topic: "describe", ...position }, options),
    complete: (source, position, options) => ask(source, { topic: "complete", ...position }, options),
    signature: (source, position, options) => ask(source, { topic: "signature", ...position }, options),
    references: (source, position, options) => ask(source, { topic: "references", ...position }, options),
    rename: (source, position, newName, options) => ask(source, { topic: "rename", ...position, newName }, options),
    dialect: (content, corrections) => examine("dialect", content, corrections),
    decode: (content) => examine("decode", content),
    builtInFunctions: () => library<Definition[]>("", []),
    libraryText: (file) => (file ? library(file, null) : Promise.resolve(null)),
    close: () => connection.close(),
  };
}

function answerIn<T>(reply: Reply): T {
  if (reply.kind === "answer") return JSON.parse(reply.json);
  throw new Error(reply.kind === "aborted" ? "the engine was closed" : reply.message);
}

function mapValues<A, B>(record: Record<string, A>, change: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** Without their values: each run would otherwise keep every earlier one's files and variables alive. */
async function afterAll(...promises: Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(promises);
}

function untilAborted(promise: Promise<unknown>, signal?: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    if (signal?.aborted) resolve(undefined);
    signal?.addEventListener("abort", resolve, { once: true });
    promise.then(resolve);
  });
}

const blobKeys = new WeakMap<Blob, number>();
let nextBlobKey = 0;

function request(source: string, options: Options): Request {
  const {
    name = DEFAULT_NAME,
    args = {},
    files = {},
    disable = [],
    seed,
    untilStep,
    cluster,
    withInstructions = false,
    withOutline = false,
    keepVariables = false,
  } = options;
  const keyed = (content: FileContent["content"]): FileContent => {
    if (!(content instanceof Blob)) return { content };
    if (!blobKeys.has(content)) blobKeys.set(content, nextBlobKey++);
    return { content, key: blobKeys.get(content) };
  };
  const spelled = (value: unknown): string =>
    typeof value === "boolean" ? String(value).toUpperCase() : String(value);
  return {
    name,
    source,
    args: mapValues(args, spelled),
    files: mapValues(files, keyed),
    disable,
    seed,
    untilStep,
    cluster,
    withInstructions,
    withOutline,
    keepVariables,
  };
}

function read(reply: Reply, file = DEFAULT_NAME): { ok: boolean; diagnostics: Diagnostic[] } {
  switch (reply.kind) {
    case "answer":
      return JSON.parse(reply.json);
    case "aborted":
      return { ok: false, diagnostics: [] };
    case "refused":
      throw new Error(reply.message);
    case "crashed": {
      const place = { file, line: 1, column: 1, endLine: 1, endColumn: 1, labels: [], trace: [] };
      const { message, hint } = reply.isFailedDownload
        ? {
            message: `the engine could not be downloaded: ${reply.message}`,
            hint: "check the connection, and try again",
          }
        : {
            message: `the engine stopped: ${reply.message}`,
            hint: "it may have run out of memory: a browser allows 4 GiB",
          };
      return { ok: false, diagnostics: [{ severity: "error", message, hint, ...place }] };
    }
  }
}
