// Projects in IndexedDB. A project's record holds its scripts, and names its other files by the keys of their bytes.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { sanitize, type View, type Workspace } from "../workspace.js";
import type { Contents, DataFile, RemovedFile } from "./contents.js";

const VERSION = 1;
/** Bytes are stored before the record that names them, so young ones may be waiting for it. */
const GRACE_MS = 24 * 3600_000;

export interface ProjectRecord {
  id: string;
  /** It counts the saves. */
  revision: number;
  /** Which opening of the project saved it last. */
  writer: string;
  savedAt: number;
  deletedAt?: number;
  workspace: Workspace;
  data: (Omit<DataFile, "blob"> & { path: string })[];
  removed: Omit<RemovedFile, "blob">[];
}

/** Apart from the project, so that looking around in one tab can never undo what another has saved. */
interface Visit {
  id: string;
  view: View;
  visitedAt: number;
}

interface Schema extends DBSchema {
  projects: { key: string; value: ProjectRecord };
  visits: { key: string; value: Visit };
  bytes: { key: string; value: Blob | ArrayBuffer };
}

let opening: Promise<IDBPDatabase<Schema>> | undefined;

async function database(): Promise<IDBPDatabase<Schema>> {
  const forget = (): void => {
    opening = undefined;
  };
  opening ??= openDB<Schema>("hopscotch", VERSION, {
    upgrade(created) {
      created.createObjectStore("projects", { keyPath: "id" });
      created.createObjectStore("visits", { keyPath: "id" });
      created.createObjectStore("bytes");
    },
    // A newer release in another tab is waiting to upgrade it.
    blocking() {
      opening?.then((open) => open.close());
      forget();
    },
    terminated: forget,
  });
  opening.catch(forget);
  return opening;
}

export function recordOf({
  workspace,
  data,
  removed,
}: Contents): Pick<ProjectRecord, "workspace" | "data" | "removed"> {
  return {
    workspace,
    data: Object.entries(data).map(([path, { id, isWritten }]) => ({ path, id, isWritten })),
    removed: removed.map(({ blob: _, ...rest }) => rest),
  };
}

const keysIn = ({ data, removed }: ProjectRecord): string[] => [...data, ...removed].map(({ id }) => id);

const asBlob = (bytes: Blob | ArrayBuffer): Blob => (bytes instanceof Blob ? bytes : new Blob([bytes]));

export interface Listed extends ProjectRecord {
  usedAt: number;
}

/** The latest used first. */
export async function listProjects(): Promise<Listed[]> {
  const open = await database();
  const [records, visits] = await Promise.all([open.getAll("projects"), open.getAll("visits")]);
  const visitedAt = new Map(visits.map((visit) => [visit.id, visit.visitedAt]));
  const listed = records.map((record) => ({
    ...record,
    usedAt: Math.max(record.savedAt, visitedAt.get(record.id) ?? 0),
  }));
  return listed.sort((a, b) => b.usedAt - a.usedAt);
}

export interface Loaded {
  record: ProjectRecord;
  contents: Contents;
  /** The data files whose bytes were never saved. */
  lost: string[];
}

export async function loadProject(id: string): Promise<Loaded | undefined> {
  const transaction = (await database()).transaction(["projects", "visits", "bytes"]);
  const record = await transaction.objectStore("projects").get(id);
  if (!record) return undefined;
  const visit = await transaction.objectStore("visits").get(id);
  const withBytes = async <File extends { id: string }>(files: File[]): Promise<(File & { blob: Blob })[]> => {
    const blobs = await Promise.all(files.map((file) => transaction.objectStore("bytes").get(file.id)));
    return files.flatMap((file, at) => (blobs[at] ? [{ ...file, blob: asBlob(blobs[at]) }] : []));
  };
  const data = Object.fromEntries((await withBytes(record.data)).map(({ path, ...file }) => [path, file]));
  const workspace = sanitize({ ...record.workspace, view: visit?.view ?? record.workspace.view });
  const lost = record.data.map(({ path }) => path).filter((path) => !Object.hasOwn(data, path));
  return { record, contents: { workspace, data, removed: await withBytes(record.removed) }, lost };
}

/**
 * `record.revision` is the one that it started from. It gives the new one, or else `undefined` and changes nothing,
 * if someone else has saved the project since.
 */
export async function storeProject(record: ProjectRecord): Promise<number | undefined> {
  const transaction = (await database()).transaction("projects", "readwrite");
  const earlier = await transaction.store.get(record.id);
  if (earlier && earlier.revision !== record.revision && earlier.writer !== record.writer) return undefined;
  const revision = (earlier?.revision ?? 0) + 1;
  await Promise.all([transaction.store.put({ ...record, revision }), transaction.done]);

  const kept = new Set(keysIn(record));
  const dropped = earlier ? keysIn(earlier).filter((key) => !kept.has(key)) : [];
  if (dropped.length > 0) await releaseBytes(dropped);
  return revision;
}

export async function storeVisit(id: string, view: View): Promise<void> {
  await (await database()).put("visits", { id, view, visitedAt: Date.now() });
}

/** It gives the stored copies, which no later change to a file on disk can touch. */
export async function storeBytes(files: DataFile[]): Promise<Map<string, Blob>> {
  const open = await database();
  const unique = [...new Map(files.map((file) => [file.id, file])).values()];
  const put = async (contents: (Blob | ArrayBuffer)[]): Promise<void> => {
    const { store, done } = open.transaction("bytes", "readwrite");
    await Promise.all([...contents.map((bytes, at) => store.put(bytes, unique[at]?.id)), done]);
  };
  await put(unique.map(({ blob }) => blob)).catch(async (error: DOMException | null) => {
    // In a private window, WebKit stores buffers but no blobs.
    if (error?.name !== "UnknownError") throw error;
    await put(await Promise.all(unique.map(({ blob }) => blob.arrayBuffer())));
  });
  const { store } = open.transaction("bytes");
  const copy = async ({ id, blob }: DataFile): Promise<[string, Blob]> => [id, asBlob((await store.get(id)) ?? blob)];
  return new Map(await Promise.all(unique.map(copy)));
}

/** Deletes those that no project names. A duplicate shares its bytes with the original. */
async function releaseBytes(keys: string[]): Promise<void> {
  const transaction = (await database()).transaction(["projects", "bytes"], "readwrite");
  const named = new Set((await transaction.objectStore("projects").getAll()).flatMap(keysIn));
  const deletions = keys.filter((key) => !named.has(key)).map((key) => transaction.objectStore("bytes").delete(key));
  await Promise.all([...deletions, transaction.done]);
}

/** A tab that was closed between storing bytes and their record leaves them behind. */
export async function releaseStrayBytes(): Promise<void> {
  const keys = await (await database()).getAllKeys("bytes");
  await releaseBytes(keys.filter((key) => Number.parseInt(key, 10) < Date.now() - GRACE_MS));
}

export async function markDeleted(id: string, isDeleted: boolean): Promise<void> {
  const transaction = (await database()).transaction("projects", "readwrite");
  const record = await transaction.store.get(id);
  if (record) transaction.store.put({ ...record, deletedAt: isDeleted ? Date.now() : undefined });
  await transaction.done;
}

export async function deleteForGood(record: ProjectRecord): Promise<void> {
  const open = await database();
  await Promise.all([open.delete("projects", record.id), open.delete("visits", record.id)]);
  await releaseBytes(keysIn(record));
}
