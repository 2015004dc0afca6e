// The functions that the WebAssembly module expects of every worker it runs on.

import { decode } from "./decoder.js";
import type { Externals } from "./protocol.js";
import type { ExternalValue } from "./types.js";

type Implementation = (...values: ExternalValue[]) => ExternalValue | undefined;

export async function provideImports(externals: Externals, wake: () => void): Promise<void> {
  const functions = new Map<string, Implementation>();
  for (const [name, external] of Object.entries(externals)) {
    const exported: unknown = (await import(/* @vite-ignore */ external.module))[external.export ?? "default"];
    if (typeof exported !== "function") {
      throw new Error(`${external.module} does not export a function "${external.export ?? "default"}"`);
    }
    functions.set(name, exported as Implementation);
  }
  const call = (name: string, values: ExternalValue[]): ExternalValue[] => {
    const results = functions.get(name)?.(...values) ?? [];
    return Array.isArray(results) ? results : [results];
  };
  Object.assign(globalThis, { hopscotchWake: wake, hopscotchCall: call, hopscotchDecode: decode });
}
