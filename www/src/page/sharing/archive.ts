// A project as a zip: its files under their paths, and the rest in `hopscotch.json`.

import { strFromU8, unzipSync, zipSync } from "fflate";
import type { Options } from "../../engine/hopscotch.js";
import { type Contents, dataFile } from "../projects/contents.js";
import type { Dropped } from "../projects/dropped.js";
import type { NewProject } from "../projects/importing.js";
import { isScript, programOf, sanitize, textsOf } from "../workspace.js";

const MANIFEST = "hopscotch.json";
/** Version 1 has no name and no written files, and its script is `main.dml`. */
const VERSION = 2;
const MAX_BYTES = 1 << 30;

/** So that unpacking it cannot write outside its folder. */
const harmless = (name: string): string =>
  name
    .replaceAll("\\", "/")
    .replace(/^\/+|^\w:/, "_")
    .replaceAll("..", "__");

export function toArchive({ workspace, data }: Contents): Promise<Blob> {
  const { script: _, files, main, ...rest } = workspace;
  const manifest = {
    version: VERSION,
    main: harmless(main),
    editable: Object.keys(files).map(harmless),
    written: Object.keys(data)
      .filter((path) => data[path]?.isWritten)
      .map(harmless),
    ...rest,
  };
  const blobs = Object.fromEntries(Object.entries(data).map(([path, { blob }]) => [path, blob]));
  return zipped({ ...blobs, ...textsOf(workspace), [MANIFEST]: JSON.stringify(manifest) });
}

export async function zipped(files: NonNullable<Options["files"]>): Promise<Blob> {
  const entries: [string, Uint8Array][] = [];
  for (const [name, file] of Object.entries(files))
    entries.push([harmless(name), new Uint8Array(await new Blob([file as BlobPart]).arrayBuffer())]);
  return new Blob([zipSync(Object.fromEntries(entries), { level: 1 })], { type: "application/zip" });
}

function projectIn(manifest: Uint8Array, files: Record<string, Uint8Array>): NewProject {
  const {
    version = VERSION,
    main = "main.dml",
    editable = [],
    written = [],
    ...rest
  } = JSON.parse(strFromU8(manifest));
  if (version > VERSION) throw new Error("it was made by a newer Hopscotch");
  if (!Object.hasOwn(files, main)) throw new Error(`it has no ${main} at its top`);
  const isText = (path: string): boolean => isScript(path) || path === main || editable.includes(path);
  const { texts = [], data = [] } = Object.groupBy(Object.entries(files), ([path]) =>
    isText(path) ? "texts" : "data",
  );
  const decoded = Object.fromEntries(texts.map(([path, bytes]) => [path, strFromU8(bytes)]));
  const writtenPaths = new Set(written);
  return {
    workspace: sanitize({ ...rest, ...programOf(decoded, main) }),
    data: Object.fromEntries(data.map(([path, bytes]) => [path, dataFile(bytes as BlobPart, writtenPaths.has(path))])),
  };
}

export async function unzipped(archive: Blob): Promise<Record<string, Uint8Array>> {
  let size = 0;
  const filter = ({ name, originalSize }: { name: string; originalSize: number }): boolean => {
    size += originalSize;
    if (size > MAX_BYTES) throw new Error("it holds more than 1 GiB");
    return !name.endsWith("/");
  };
  return unzipSync(new Uint8Array(await archive.arrayBuffer()), { filter });
}

/** A zip that Hopscotch did not make gives just its files. */
export async function fromArchive(name: string, archive: Blob): Promise<NewProject | Dropped> {
  try {
    const { [MANIFEST]: manifest, ...files } = await unzipped(archive);
    if (manifest) return projectIn(manifest, files);
    return Object.entries(files).map(([path, bytes]) => [harmless(path), new Blob([bytes as BlobPart])]);
  } catch (error) {
    throw new Error(`${name} was not opened: ${(error as Error).message}.`);
  }
}
