// Share links: `#v2.` and the workspace as JSON, deflated, in base64url. No server sees any of it.

import { sanitize, type Workspace } from "../workspace.js";

/** Version 1 held a script, its arguments and a view, under the same names. */
const VERSION = 2;
/** A few kilobytes can inflate to gigabytes. */
const MAX_BYTES = 8 << 20;

export async function toFragment(workspace: Workspace): Promise<string> {
  const json = new Blob([JSON.stringify(workspace)]);
  if (json.size > MAX_BYTES) throw new Error(`A link can hold at most ${MAX_BYTES >> 20} MiB.`);
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).bytes();
  return `#v${VERSION}.${deflated.toBase64({ alphabet: "base64url", omitPadding: true })}`;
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
    const deflated = new Blob([Uint8Array.fromBase64(payload, { alphabet: "base64url" })]).stream();
    return sanitize(
      await new Response(deflated.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).json(),
    );
  } catch {
    const tooLarge = `This link holds more than ${MAX_BYTES >> 20} MiB, so it was not opened.`;
    throw new Error(size > MAX_BYTES ? tooLarge : "This link is cut short or damaged. Ask for the whole of it.");
  }
}
