// The messages between the caller's thread, the coordinator and the pool's workers.

import type { Cluster, Content, External, Variable } from "./types.js";

/** With absolute module URLs, as text. */
export type Externals = Record<string, External & { module: string }>;

export interface FileContent {
  content: Content;
  /** The same for the same `Blob`, which cannot have changed. */
  key?: number;
}

export interface Question {
  topic: "describe" | "complete" | "signature" | "references" | "rename";
  line: number;
  column: number;
  newName?: string;
}

export interface Request {
  name: string;
  question?: Question;
  source: string;
  args: Record<string, string>;
  files: Record<string, FileContent>;
  disable: string[];
  seed?: number;
  untilStep?: number;
  cluster?: Cluster;
  withInstructions: boolean;
  withOutline: boolean;
  keepVariables: boolean;
  /** Arguments of `read`, as JSON. */
  corrections?: string;
  /** What a calibration answered. */
  rates?: unknown;
}

/**
 * For `library`, the request's source is a file's name, or empty for the list of functions.
 * For `dialect` and `decode`, it is the path of the request's one file.
 */
export type RequestKind = "compile" | "export" | "question" | "library" | "dialect" | "decode" | "run" | "calibrate";

/** What a run has given since the last such message. */
export interface Progress {
  text: string;
  /** Warnings and notes, as JSON. */
  remarks?: string;
  /** The files and folders that are gone, before the written ones came. */
  removed: string[];
  written: Map<string, Uint8Array<ArrayBuffer>>;
}

export interface Crash {
  kind: "crashed";
  message: string;
  isFailedDownload?: boolean;
}

export type ToCoordinator =
  | { kind: "start"; workers: number; externals: Externals }
  | { kind: RequestKind; id: number; request: Request }
  | { kind: "cancel"; id: number };

export type FromCoordinator =
  | { kind: "downloaded" }
  | { kind: "ready" }
  | ({ kind: "output"; id: number } & Progress)
  | {
      kind: "answer";
      id: number;
      json: string;
      variables?: Variable[];
      memoryBytes?: number;
    }
  /** The request itself is at fault. */
  | { kind: "refused"; id: number; message: string }
  /** The instance cannot go on. */
  | Crash;

export interface ToPoolWorker {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  externals: Externals;
}

export type FromPoolWorker = { kind: "ready" | "wake" } | Crash;
