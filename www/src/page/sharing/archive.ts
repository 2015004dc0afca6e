// A workspace as a zip: `main.dml`, the other files under their names, and the rest in `hopscotch.json`.

import { strFromU8, unzipSync, zipSync } from "fflate";
import type { Engine, Options } from "../../engine/hopscotch.js";
import { SCRIPT_NAME } from "../format.js";
import { sanitize, type Workspace } from "../workspace.js";

const MANIFEST = "hopscotch.json";
const VERSION = 1;
const MAX_BYTES = 1 << 30;

/** So that unpacking it cannot write outside its folder. */
const harmless = (name: string): string =>
  name
    .replaceAll("\\", "/")
    .replace(/^\/+|^\w:/, "_")
    .replaceAll("..", "__");

export function toArchive({ script, files, ...rest }: Workspace, data: Record<string, Blob>): Promise<Blob> {
  const texts = {
    ...files,
    [SCRIPT_NAME]: script,
    [MANIFEST]: JSON.stringify({ version: VERSION, editable: Object.keys(files).map(harmless), ...rest }),
  };
  return zipped({ ...data, ...texts });
}

export async function zipped(files: NonNullable<Options["files"]>): Promise<Blob> {
  const entries: [string, Uint8Array][] = [];
  for (const [name, file] of Object.entries(files))
    entries.push([harmless(name), await new Blob([file as BlobPart]).bytes()]);
  return new Blob([zipSync(Object.fromEntries(entries), { level: 1 })], { type: "application/zip" });
}

export async function fromArchive(
  archive: File,
  decode: Engine["decode"],
): Promise<{ workspace: Workspace; data: File[] }> {
  try {
    let size = 0;
    const filter = ({ name, originalSize }: { name: string; originalSize: number }): boolean => {
      size += originalSize;
      if (size > MAX_BYTES) throw new Error("it holds more than 1 GiB");
      return !name.endsWith("/");
    };
    const { [MANIFEST]: manifest, [SCRIPT_NAME]: script, ...others } = unzipSync(await archive.bytes(), { filter });
    if (!script) throw new Error(`it has no ${SCRIPT_NAME} at its top`);
    const { version = VERSION, editable = [], ...rest } = manifest ? JSON.parse(strFromU8(manifest)) : {};
    if (version > VERSION) throw new Error("it was made by a newer Hopscotch");
    // What we wrote is UTF-8, and must open whatever characters it holds.
    const textOf = manifest ? strFromU8 : decode;
    const [files, data]: [Record<string, string>, File[]] = [{}, []];
    for (const [name, bytes] of Object.entries(others)) {
      if (name.endsWith(".dml") || editable.includes(name)) files[name] = await textOf(bytes);
      else data.push(new File([bytes as BlobPart], name));
    }
    return { workspace: sanitize({ ...rest, script: await textOf(script), files }), data };
  } catch (error) {
    throw new Error(`${archive.name} was not opened: ${(error as Error).message}.`);
  }
}
