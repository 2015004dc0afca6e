// Work that waits in localStorage becomes a project: the last edits of a closed tab, and scripts of format version 1.

import { sanitize, titleOf } from "../workspace.js";
import { newId } from "./contents.js";
import { type ProjectRecord, storeProject } from "./database.js";

const UNSAVED = "hopscotch.unsaved.";
const DRAFT = "hopscotch.v1.draft.";

/** A page that is closing cannot wait for the database, but localStorage takes a write at once. */
export function leaveForRecovery(record: ProjectRecord): void {
  localStorage.setItem(UNSAVED + record.writer, JSON.stringify(record));
}

/** A page may come back from the browser's history and save after all. What it left must then not undo later edits. */
export function withdrawFromRecovery(writer: string): void {
  try {
    localStorage.removeItem(UNSAVED + writer);
  } catch {
    // Then nothing was left there either.
  }
}

function entries<T>(prefix: string): { key: string; id: string; value: T }[] {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix))
    .flatMap((key) => {
      try {
        return [{ key, id: key.slice(prefix.length), value: JSON.parse(localStorage.getItem(key) ?? "") }];
      } catch {
        return [];
      }
    });
}

async function recoverUnsaved(): Promise<void> {
  for (const { key, value: record } of entries<ProjectRecord>(UNSAVED)) {
    if ((await storeProject(record)) === undefined) {
      const workspace = { ...record.workspace, name: `${titleOf(record.workspace)} (copy)` };
      await storeProject({ ...record, id: newId(), workspace });
    }
    localStorage.removeItem(key);
  }
}

interface Draft {
  savedAt: number;
  /** The version that this one continues. */
  replaces?: { id: string; savedAt: number };
  workspace?: { script?: unknown };
}

async function migrateDrafts(): Promise<void> {
  const drafts = entries<Draft | null>(DRAFT);
  for (const { key, id, value: draft } of drafts) {
    if (typeof draft?.workspace?.script !== "string") continue;
    const { savedAt } = draft;
    const isContinued = drafts.some(({ value }) => value?.replaces?.id === id && value.replaces.savedAt === savedAt);
    await storeProject({
      // Two tabs that migrate at once then make one project.
      id: `${savedAt}-${id}`,
      revision: 0,
      writer: newId(),
      savedAt,
      deletedAt: isContinued ? savedAt : undefined,
      workspace: sanitize(draft.workspace),
      data: [],
      removed: [],
    });
    localStorage.removeItem(key);
  }
}

/** Each entry is removed only once the database has it. */
export async function recover(): Promise<void> {
  await recoverUnsaved();
  await migrateDrafts();
}
