// Share links: `#v3.` and the workspace as JSON, deflated, in base64url. No server sees any of it.

import { sanitize, type Workspace } from "../workspace.js";

/** Earlier versions have fewer of the same fields: 2 has no name and runs `main.dml`, and 1 has only one script. */
const VERSION = 3;
/** A few kilobytes can inflate to gigabytes. */
const MAX_BYTES = 8 << 20;

// The methods of `Uint8Array` for this are younger than some of the browsers that we support.
function toBase64Url(bytes: Uint8Array): string {
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64Url(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
}

export async function toFragment(workspace: Workspace): Promise<string> {
  const json = new Blob([JSON.stringify(workspace)]);
  if (json.size > MAX_BYTES) throw new Error(`A link can hold at most ${MAX_BYTES >> 20} MiB.`);
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  return `#v${VERSION}.${toBase64Url(new Uint8Array(deflated))}`;
}

export function isLink(fragment: string): boolean {
  return /^#v\d/.test(fragment);
}

export async function fromFragment(fragment: string): Promise<Workspace> {
  const [, version, payload = ""] = /^#v(\d+)\.?(.*)/.exec(fragment) ?? [];
  if (Number(version) > VERSION) throw new Error("This link was made by a newer Hopscotch. Reload to update.");
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_BYTES) output.error();
      else output.enqueue(chunk);
    },
  });
  try {
    const deflated = new Blob([fromBase64Url(payload)]).stream();
    return sanitize(
      await new Response(deflated.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).json(),
    );
  } catch {
    const tooLarge = `This link holds more than ${MAX_BYTES >> 20} MiB, so it was not opened.`;
    throw new Error(size > MAX_BYTES ? tooLarge : "This link is cut short or damaged. Ask for the whole of it.");
  }
}
