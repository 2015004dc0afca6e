// Fetches the WebAssembly module, and makes a memory that suits it and this browser.

import moduleUrl from "../../pkg/hopscotch_bg.wasm?url";

export const PAGE_BYTES = 1 << 16;
/** At least what the module asks for: its data and the coordinator's stack. */
const INITIAL_PAGES = 150;
/** A shared memory reserves its greatest size at once, and a phone may refuse 4 GiB. */
const MAXIMUM_PAGES = [65536, 32768, 16384, 8192, 4096];

/** In the binary format: the import `memory`, then the flags of its limits, here "has a maximum, and is shared". */
const MEMORY_IMPORT = [6, ...new TextEncoder().encode("memory"), 2, 3];
const UNSHARED_FLAGS = 1;
/** A module that holds nothing but a shared memory. */
const PROBE = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 5, 4, 1, 3, 1, 1]);

export class DownloadError extends Error {}

/** WebKit has none on a page that is not isolated. */
function hasSharedMemory(): boolean {
  try {
    const { buffer } = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
    return !(buffer instanceof ArrayBuffer) && WebAssembly.validate(PROBE);
  } catch {
    return false;
  }
}

/** Atomic instructions work on any memory, so the module needs no other change to run on one thread. */
function withUnsharedMemory(bytes: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
  const start = bytes.findIndex((_, at) => MEMORY_IMPORT.every((byte, offset) => bytes[at + offset] === byte));
  bytes[start + MEMORY_IMPORT.length - 1] = UNSHARED_FLAGS;
  return bytes;
}

export async function fetchModule(): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(moduleUrl);
    if (!response.ok) throw new TypeError(`its host answered with status ${response.status}`);
    if (hasSharedMemory()) return await WebAssembly.compileStreaming(response);
    return await WebAssembly.compile(withUnsharedMemory(new Uint8Array(await response.arrayBuffer())));
  } catch (error) {
    throw error instanceof TypeError ? new DownloadError(error.message) : error;
  }
}

export function largestMemory(): { memory: WebAssembly.Memory; maximum: number } {
  const shared = hasSharedMemory();
  let refusal: unknown;
  for (const maximum of MAXIMUM_PAGES) {
    try {
      return { memory: new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum, shared }), maximum };
    } catch (error) {
      refusal = error;
    }
  }
  throw refusal;
}
