// All that a project holds, and the changes to its files. No two files have one path, and none is lost by a change:
// what is deleted or replaced goes to `removed`.

import { isScript, programOf, textsOf, type Workspace } from "../workspace.js";

/** Those that the user deleted stay until the user lets them go. */
const MAX_EARLIER_VERSIONS = 30;
const LEAST_CHARACTERS_TYPED_OVER = 5;

export interface DataFile {
  /** Its key in the database. The bytes under a key never change. */
  id: string;
  blob: Blob;
  isWritten: boolean;
}

export interface RemovedFile extends DataFile {
  path: string;
  isText: boolean;
  reason: "deleted" | "replaced" | "typed over";
  removedAt: number;
}

export interface Contents {
  workspace: Workspace;
  data: Record<string, DataFile>;
  /** Newest first. */
  removed: RemovedFile[];
}

/** What joins a project. */
export interface Additions {
  texts: Record<string, string>;
  data: Record<string, DataFile>;
}

/** It starts with the time at which it was made. */
export function newId(): string {
  return `${Date.now()}-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
}

export function dataFile(content: BlobPart, isWritten = false): DataFile {
  return { id: newId(), blob: content instanceof Blob ? content : new Blob([content]), isWritten };
}

export function contentsOf(workspace: Workspace, data: Contents["data"] = {}): Contents {
  return { workspace, data, removed: [] };
}

export function pathsIn({ workspace, data }: Contents): string[] {
  return [...Object.keys(textsOf(workspace)), ...Object.keys(data)];
}

export const isWithin = (path: string, folder: string): boolean => path === folder || path.startsWith(`${folder}/`);

function split<T>(files: Record<string, T>, goes: (path: string) => boolean): [[string, T][], Record<string, T>] {
  const { going = [], staying = [] } = Object.groupBy(Object.entries(files), ([path]) =>
    goes(path) ? "going" : "staying",
  );
  return [going, Object.fromEntries(staying)];
}

function withTexts(contents: Contents, texts: Record<string, string>, wanted = contents.workspace.main): Contents {
  const main = Object.hasOwn(texts, wanted) ? wanted : (Object.keys(texts).find(isScript) ?? "main.dml");
  return { ...contents, workspace: { ...contents.workspace, ...programOf(texts, main), profile: undefined } };
}

function removedText(path: string, text: string, reason: RemovedFile["reason"]): RemovedFile {
  return { ...dataFile(text), path, isText: true, reason, removedAt: Date.now() };
}

/** `texts` are those that stay. The caller puts them in place. */
function takeOut(contents: Contents, goes: (path: string) => boolean, reason: RemovedFile["reason"]) {
  const [goingTexts, texts] = split(textsOf(contents.workspace), goes);
  const [goingData, data] = split(contents.data, goes);
  const removed = [
    ...goingTexts.filter(([, text]) => text !== "").map(([path, text]) => removedText(path, text, reason)),
    ...goingData
      // A run may write the same file any number of times.
      .filter(([, file]) => reason === "deleted" || !file.isWritten)
      .map(([path, file]): RemovedFile => ({ ...file, path, isText: false, reason, removedAt: Date.now() })),
    ...contents.removed,
  ];
  return { texts, data, removed, takesTexts: goingTexts.length > 0 };
}

export function withDeleted(contents: Contents, fileOrFolder: string): Contents {
  const { texts, data, removed, takesTexts } = takeOut(contents, (path) => isWithin(path, fileOrFolder), "deleted");
  const rest = { ...contents, data, removed };
  return takesTexts ? withTexts(rest, texts) : rest;
}

/** Whatever lies at or under the `cleared` paths is replaced too. */
export function withAdded(contents: Contents, added: Additions, cleared: string[] = []): Contents {
  const isReplaced = (path: string): boolean =>
    Object.hasOwn(added.texts, path) ||
    Object.hasOwn(added.data, path) ||
    cleared.some((folder) => isWithin(path, folder));
  const { texts, data, removed, takesTexts } = takeOut(contents, isReplaced, "replaced");
  const rest = { ...contents, data: { ...data, ...added.data }, removed };
  return takesTexts || Object.keys(added.texts).length > 0 ? withTexts(rest, { ...texts, ...added.texts }) : rest;
}

export async function asAddition(file: RemovedFile, path: string): Promise<Additions> {
  const { id, blob, isWritten, isText } = file;
  return isText
    ? { texts: { [path]: await blob.text() }, data: {} }
    : { texts: {}, data: { [path]: { id, blob, isWritten } } };
}

export function withoutRemoved(contents: Contents, files: RemovedFile[]): Contents {
  return { ...contents, removed: contents.removed.filter((file) => !files.includes(file)) };
}

/** The path as `read` and `source` will know it. It throws where no new file can have it. */
export function checkedPath(contents: Contents, typed: string): string {
  const names = typed.split(/[/\\]/).filter((name) => name !== "" && name !== ".");
  if (names.length === 0 || names.includes(".."))
    throw new Error("Give a name, with any folders before it, as in `lib/stats.dml`.");
  const path = names.join("/");
  const clash = pathsIn(contents).find((other) => isWithin(other, path) || isWithin(path, other));
  if (clash) throw new Error(`There is already a file \`${clash}\`.`);
  return path;
}

/** `a.csv` if that is free, or else `a-2.csv`, `a-3.csv`... */
export function freePath(contents: Contents, path: string): string {
  const paths = pathsIn(contents);
  let candidate = path;
  for (let number = 2; paths.some((other) => isWithin(other, candidate)); number++)
    candidate = path.replace(/(\.\w+)*$/, (ending) => `-${number}${ending}`);
  return candidate;
}

function movedFiles<T>(files: Record<string, T>, from: string, to: string): Record<string, T> {
  const entries = Object.entries(files).map(([path, file]) => [movedPath(path, from, to), file]);
  return Object.fromEntries(entries);
}

export const movedPath = (path: string, from: string, to: string): string =>
  isWithin(path, from) ? to + path.slice(from.length) : path;

export function withMoved(contents: Contents, from: string, to: string): Contents {
  const { workspace } = contents;
  const view = { ...workspace.view, file: workspace.view.file && movedPath(workspace.view.file, from, to) };
  const rest = { ...contents, workspace: { ...workspace, view }, data: movedFiles(contents.data, from, to) };
  return withTexts(rest, movedFiles(textsOf(workspace), from, to), movedPath(workspace.main, from, to));
}

export function withCopied(contents: Contents, from: string, to: string): Contents {
  const copies = <T>(files: Record<string, T>): Record<string, T> =>
    movedFiles(Object.fromEntries(split(files, (path) => isWithin(path, from))[0]), from, to);
  return withAdded(contents, { texts: copies(textsOf(contents.workspace)), data: copies(contents.data) });
}

/** How much two texts have in common at their start, and in what remains at their end. */
export function commonEnds(a: string, b: string): { start: number; end: number } {
  const shorter = Math.min(a.length, b.length);
  let start = 0;
  while (start < shorter && a.charCodeAt(start) === b.charCodeAt(start)) start++;
  let end = 0;
  while (start + end < shorter && a.charCodeAt(a.length - 1 - end) === b.charCodeAt(b.length - 1 - end)) end++;
  return { start, end };
}

export function withEdited(contents: Contents, path: string, text: string): Contents {
  const { workspace } = contents;
  // The other files keep their object, so the views need not be drawn again at each key.
  const changes = path === workspace.main ? { script: text } : { files: { ...workspace.files, [path]: text } };
  return { ...contents, workspace: { ...workspace, ...changes, profile: undefined } };
}

/** The editor's undo ends with the tab. So where one edit takes away most of a file, its earlier text is kept. */
export function withVersionKept(contents: Contents, path: string, text: string): Contents {
  const earlier = (textsOf(contents.workspace)[path] ?? "").replaceAll("\r", "");
  const { start, end } = commonEnds(earlier, text);
  const lost = earlier.length - start - end;
  if (lost < LEAST_CHARACTERS_TYPED_OVER || 2 * lost < earlier.length) return contents;
  const oldest = contents.removed.filter(({ reason }) => reason === "typed over").slice(MAX_EARLIER_VERSIONS - 1);
  const { removed } = withoutRemoved(contents, oldest);
  return { ...contents, removed: [removedText(path, earlier, "typed over"), ...removed] };
}
