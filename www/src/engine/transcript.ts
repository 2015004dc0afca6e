// What a job has printed, warned of and written so far. It outlives workers that are ended.

import type { Progress } from "./protocol.js";
import type { Diagnostic, Outcome } from "./types.js";

export class Transcript {
  stdout = "";
  readonly remarks: Diagnostic[] = [];
  readonly removed = new Set<string>();
  readonly #written = new Map<string, Uint8Array<ArrayBuffer>>();

  add({ text, remarks, removed, written }: Progress): void {
    this.stdout += text;
    if (remarks) this.remarks.push(...JSON.parse(remarks));
    if (removed.length > 0) this.#remove(new Set(removed));
    for (const [path, bytes] of written) this.#written.set(path, bytes);
  }

  #remove(paths: Set<string>): void {
    for (const path of paths) this.removed.add(path);
    for (const path of this.#written.keys()) {
      const names = path.split("/");
      if (names.some((_, last) => paths.has(names.slice(0, last + 1).join("/")))) this.#written.delete(path);
    }
  }

  get files(): Outcome["files"] {
    return Object.fromEntries(this.#written);
  }
}
