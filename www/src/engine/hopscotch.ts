// Compiles and runs DML in web workers. The caller's thread only passes messages.

import { Connection, type Reply } from "./connection.js";
import type { FileContent, Progress, Request } from "./protocol.js";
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

/** Each thread takes 16 MiB of the module's 4 GiB for its stack. */
const MAX_THREADS = 32;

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
  const workers = crossOriginIsolated ? Math.min(threads ?? navigator.hardwareConcurrency, MAX_THREADS) : 0;
  const located = mapValues(externals, (own) => ({ ...own, module: new URL(own.module, location.href).href }));
  const connection = new Connection(workers, located);
  await connection.start();
  let lastRun: Promise<unknown> = Promise.resolve();
  let rates: unknown;
  let calibration = new AbortController();

  async function compile(source: string, options: Options = {}): Promise<Compiled> {
    const reply = await connection.send("compile", { ...request(source, options), rates }, options.signal);
    return { plan: null, ...read(reply) };
  }

  async function run(source: string, options: Options = {}): Promise<Outcome> {
    const { signal, onOutput } = options;
    const [earlier, own] = [lastRun, { ...request(source, options), rates }];
    calibration.abort();
    let stdout = "";
    const remarksSoFar: Diagnostic[] = [];
    const collect = ({ text, remarks }: Progress): void => {
      stdout += text;
      if (text) onOutput?.(text);
      if (remarks) remarksSoFar.push(...JSON.parse(remarks));
    };
    const replied = untilAborted(earlier, signal).then(() => connection.send("run", own, signal, collect));
    lastRun = afterAll(earlier, replied);
    const reply = await replied;
    const result = read(reply);
    // A run whose workers were ended gives no answer, but what it had warned of still holds.
    if (reply.kind !== "answer") result.diagnostics.unshift(...remarksSoFar);
    return {
      profile: { ...NO_PROFILE, threads: workers || 1 },
      ...result,
      stdout,
      files: writtenFiles(reply),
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
    const reply = await connection.send("outline", request(source, options), options.signal);
    return { files: [], ...read(reply) }.files;
  }

  async function exportScript(source: string, options: Options = {}): Promise<Exported> {
    const reply = await connection.send("export", request(source, options), options.signal);
    // The texts by their paths, and the data's paths with their keys in `options.files`.
    const { ok, diagnostics, exported } = { exported: [[], []] as Record<0 | 1, [string, string][]>, ...read(reply) };
    const data = exported[1].map(([path, given]) => [path, options.files?.[given]]);
    const cleanCopies = writtenFiles(reply);
    return {
      ok,
      diagnostics,
      files: Object.fromEntries(exported[0]),
      data: { ...Object.fromEntries(data), ...cleanCopies },
    };
  }

  async function examine<T>(kind: "dialect" | "decode", content: Content, corrections?: Corrections): Promise<T> {
    const path = content instanceof File ? content.name : "the file";
    const own = { ...request(path, { files: { [path]: content } }), corrections: JSON.stringify(corrections) };
    const reply = await connection.send(kind, own);
    if (reply.kind === "answer") return JSON.parse(reply.json);
    throw new Error(reply.kind === "aborted" ? "the engine was closed" : reply.message);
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
    dialect: (content, corrections) => examine("dialect", content, corrections),
    decode: (content) => examine("decode", content),
    builtInFunctions: () => library<Definition[]>("", []),
    libraryText: (file) => (file ? library(file, null) : Promise.resolve(null)),
    close: () => connection.close(),
  };
}

function writtenFiles(reply: Reply): Outcome["files"] {
  return Object.fromEntries((reply.kind === "answer" && reply.files) || []);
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
    args = {},
    files = {},
    disable = [],
    seed,
    untilStep,
    cluster,
    withInstructions = false,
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
    source,
    args: mapValues(args, spelled),
    files: mapValues(files, keyed),
    disable,
    seed,
    untilStep,
    cluster,
    withInstructions,
    keepVariables,
  };
}

function read(reply: Reply): { ok: boolean; diagnostics: Diagnostic[] } {
  switch (reply.kind) {
    case "answer":
      return JSON.parse(reply.json);
    case "aborted":
      return { ok: false, diagnostics: [] };
    case "refused":
      throw new Error(reply.message);
    case "crashed": {
      const place = { file: "main.dml", line: 1, column: 1, endLine: 1, endColumn: 1, labels: [], trace: [] };
      const hint = "most likely it ran out of memory: a browser allows 4 GiB";
      return {
        ok: false,
        diagnostics: [{ severity: "error", message: `the engine stopped: ${reply.message}`, hint, ...place }],
      };
    }
  }
}
