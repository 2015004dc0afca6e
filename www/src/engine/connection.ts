// The caller's end of the coordinator. It starts one when needed, and replaces one that is stuck or has crashed.

import type { Externals, FromCoordinator, Progress, Request, RequestKind, ToCoordinator } from "./protocol.js";

/** A run looks for a cancellation between operators. Inside a longer one, its workers are ended instead. */
const PATIENCE_MS = 300;
const COMPILER_PATIENCE_MS = 2000;
/** For the pool to start, after the download. A browser may lose a worker without raising any error. */
const POOL_PATIENCE_MS = 8000;

export type Reply = Exclude<FromCoordinator, { kind: "downloaded" | "ready" | "output" }> | { kind: "aborted" };

interface Call {
  message: ToCoordinator & { id: number };
  onOutput?: (progress: Progress) => void;
  settle: (reply: Reply) => void;
}

export class Connection {
  #worker: Worker | undefined;
  #calls = new Map<number, Call>();
  /** Aborted calls on which the coordinator is still working. */
  #abandoned = new Set<number>();
  #nextId = 0;
  #onStart: ((failure?: string) => void) | undefined;
  #poolTimer: ReturnType<typeof setTimeout> | undefined;
  #poolPatienceMs = POOL_PATIENCE_MS;

  constructor(
    private workers: number,
    private externals: Externals,
  ) {}

  start(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#onStart = (failure) => (failure ? reject(new Error(`Hopscotch could not start: ${failure}`)) : resolve());
      this.#connect();
    });
  }

  send(kind: RequestKind, request: Request, signal?: AbortSignal, onOutput?: Call["onOutput"]): Promise<Reply> {
    if (signal?.aborted) return Promise.resolve({ kind: "aborted" });
    return new Promise((resolve) => {
      const id = this.#nextId++;
      const abort = (): void => (kind === "run" || kind === "calibrate" ? this.#cancel(id) : this.#abandon(id));
      const settle = (reply: Reply): void => {
        signal?.removeEventListener("abort", abort);
        this.#calls.delete(id);
        resolve(reply);
      };
      const message = { kind, id, request };
      this.#connect().postMessage(message);
      this.#calls.set(id, { message, onOutput, settle });
      signal?.addEventListener("abort", abort);
    });
  }

  close(reply: Reply = { kind: "aborted" }): void {
    this.#disconnect();
    for (const call of this.#calls.values()) call.settle(reply);
  }

  #disconnect(): void {
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#abandoned.clear();
    clearTimeout(this.#poolTimer);
  }

  #connect(): Worker {
    if (!this.#worker) {
      this.#worker = new Worker(new URL("./coordinator.ts", import.meta.url), { type: "module" });
      this.#worker.onmessage = ({ data }: MessageEvent<FromCoordinator>) => this.#receive(data);
      this.#worker.onerror = (event) => {
        // A worker whose script did not arrive gives an event without a message.
        const isFailedDownload = !event.message;
        this.#receive({ kind: "crashed", message: event.message || "a worker could not be loaded", isFailedDownload });
      };
      this.#worker.postMessage({
        kind: "start",
        workers: this.workers,
        externals: this.externals,
      } satisfies ToCoordinator);
    }
    return this.#worker;
  }

  #receive(message: FromCoordinator): void {
    if (message.kind === "downloaded") this.#watchPool();
    else if (message.kind === "ready") {
      clearTimeout(this.#poolTimer);
      this.#onStart?.();
    } else if (message.kind === "output") this.#calls.get(message.id)?.onOutput?.(message);
    else if (message.kind !== "crashed") {
      this.#abandoned.delete(message.id);
      this.#calls.get(message.id)?.settle(message);
    } else {
      this.#onStart?.(message.isFailedDownload ? `it could not be downloaded: ${message.message}` : message.message);
      this.close(message);
    }
  }

  /** Replaces the workers. Calls that are open are made again. */
  restart(): void {
    this.#disconnect();
    for (const { message } of this.#calls.values()) this.#connect().postMessage(message);
  }

  /** Each attempt gets twice as long, so a pool that is merely slow still starts. */
  #watchPool(): void {
    this.#poolTimer = setTimeout(() => {
      this.#poolPatienceMs *= 2;
      this.restart();
      this.#connect();
    }, this.#poolPatienceMs);
  }

  /** A compilation cannot be cancelled. If it holds up newer ones for long, its worker is replaced, unless a run would be lost. */
  #abandon(id: number): void {
    this.#calls.get(id)?.settle({ kind: "aborted" });
    this.#abandoned.add(id);
    setTimeout(() => {
      const isRunning = [...this.#calls.values()].some(
        ({ message }) => message.kind === "run" && message.id < Math.min(...this.#abandoned),
      );
      if (this.#abandoned.has(id) && !isRunning) this.restart();
    }, COMPILER_PATIENCE_MS);
  }

  #cancel(id: number): void {
    this.#worker?.postMessage({ kind: "cancel", id } satisfies ToCoordinator);
    const force = (): void => {
      const stuck = this.#calls.get(id);
      if (!stuck) return;
      stuck.settle({ kind: "aborted" });
      this.restart();
    };
    // Without a pool the coordinator is itself running the script, and cannot hear.
    setTimeout(force, this.workers > 0 ? PATIENCE_MS : 0);
  }
}
