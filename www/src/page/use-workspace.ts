// The open workspace: where it comes from, and saving it.

import { useEffect, useRef, useState } from "preact/hooks";
import { type Draft, latestDraft, saveDraft } from "./drafts.js";
import { EXAMPLES } from "./examples.js";
import { fromFragment, isLink } from "./sharing/link.js";
import { PROGRAM_PARTS, type Workspace, workspaceOf } from "./workspace.js";

export interface OpenWorkspace {
  workspace: Workspace;
  /** Changes when another workspace is opened, and not on an edit. */
  opening: number;
  /** For code that has waited for something, and may have missed an edit. */
  latest: () => Workspace;
  change: (changes: Partial<Workspace>) => void;
  open: (workspace: Workspace, draft?: Draft) => void;
}

function forgetLink(): void {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

export function useWorkspace(notify: (message: string) => void): OpenWorkspace {
  const [first] = useState(latestDraft);
  const draft = useRef(first);
  const current = useRef(first?.workspace ?? EXAMPLES[0] ?? workspaceOf(""));
  const [state, setState] = useState({ workspace: current.current, opening: 0 });

  function show(workspace: Workspace, saved?: Draft): void {
    [current.current, draft.current] = [workspace, saved];
    setState(({ opening }) => ({ workspace, opening: opening + 1 }));
  }

  function change(changes: Partial<Workspace>): void {
    const isEdit = PROGRAM_PARTS.some((part) => part in changes);
    const workspace = { ...current.current, ...(isEdit && { profile: undefined }), ...changes };
    current.current = workspace;
    setState(({ opening }) => ({ workspace, opening }));
    // Just looking around an example or a link is not work to keep.
    if (!draft.current && !isEdit && !changes.pinned && !changes.cluster) return;
    try {
      draft.current = saveDraft(workspace, draft.current);
      forgetLink();
    } catch {
      notify("This browser did not let the script be saved. Export it under Share before you leave.");
    }
  }

  useEffect(() => {
    const openLink = (): void => {
      if (isLink(location.hash)) fromFragment(location.hash).then(show, (error: Error) => notify(error.message));
    };
    openLink();
    addEventListener("hashchange", openLink);
    return () => removeEventListener("hashchange", openLink);
  }, [notify]);

  const open = (workspace: Workspace, saved?: Draft): void => {
    forgetLink();
    show(workspace, saved);
  };
  return { ...state, latest: () => current.current, change, open };
}
