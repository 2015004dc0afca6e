// Saves work in the browser as it is typed. An example or a link starts a new draft, so nothing is overwritten.
//
// A tab sees another's writes only after a delay, so no two ever write under one key. Editing an
// older draft makes a new one, which hides the very version that it started from.

import { sanitize, type Workspace } from "./workspace.js";

const PREFIX = "hopscotch.v1.draft.";
/** In this tab's own storage: the draft to come back to after a reload. */
const CURRENT = "hopscotch.current";
/** By then every tab has seen a write, so a hidden version can be deleted. */
const SETTLED_MS = 60_000;

export interface Draft {
  id: string;
  savedAt: number;
  /** The version that this draft continues, and when it began to. */
  replaces?: { id: string; savedAt: number; since: number };
  workspace: Workspace;
}

const ownIds = new Set<string>();

function load(key: string): Draft[] {
  try {
    const { savedAt, replaces, workspace } = JSON.parse(localStorage.getItem(key) ?? "");
    return [{ id: key.slice(PREFIX.length), savedAt: Number(savedAt), replaces, workspace: sanitize(workspace) }];
  } catch {
    return [];
  }
}

function stored(): Draft[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? load(key) : []));
  } catch {
    // The browser forbids storage.
    return [];
  }
}

/** Newest first. */
export function allDrafts(): Draft[] {
  const drafts = stored().sort((a, b) => b.savedAt - a.savedAt);
  return drafts.filter(({ id, savedAt }) => {
    const replaced = drafts.find(({ replaces }) => replaces?.id === id && replaces.savedAt === savedAt)?.replaces;
    if (replaced && Date.now() > replaced.since + SETTLED_MS) localStorage.removeItem(PREFIX + id);
    return !replaced;
  });
}

export function latestDraft(): Draft | undefined {
  const drafts = allDrafts();
  return drafts.find((draft) => draft.id === sessionStorage.getItem(CURRENT)) ?? drafts[0];
}

export function saveDraft(workspace: Workspace, earlier?: Draft): Draft {
  const savedAt = Math.max(Date.now(), (earlier?.savedAt ?? 0) + 1);
  const continued = earlier && { id: earlier.id, savedAt: earlier.savedAt, since: savedAt };
  const fresh = { id: `${savedAt}-${Math.random().toString(36).slice(2)}`, replaces: continued };
  const { id, replaces } = earlier && ownIds.has(earlier.id) ? earlier : fresh;
  localStorage.setItem(PREFIX + id, JSON.stringify({ savedAt, replaces, workspace }));
  sessionStorage.setItem(CURRENT, id);
  ownIds.add(id);
  return { id, savedAt, replaces, workspace };
}
