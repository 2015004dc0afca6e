// Which project this tab has open, and which one it comes back to.

import { useEffect, useLayoutEffect, useReducer, useState } from "preact/hooks";
import { EXAMPLES, loadExample } from "../examples.js";
import type { Notify } from "../notice.js";
import { fromFragment, isLink } from "../sharing/link.js";
import { contentsOf } from "./contents.js";
import { listProjects, releaseStrayBytes } from "./database.js";
import { Project } from "./project.js";
import { leaveForRecovery, recover } from "./recovery.js";

/** In this tab's own storage: a project's id, or an example's name. */
const CURRENT = "hopscotch.open";
const LOCK = "hopscotch.project.";

export interface Opened {
  project: Project;
  /** The example that it started as. */
  example?: string;
  isLink?: boolean;
  /** The user asked for it, so the next key belongs in its editor. */
  takesFocus?: boolean;
}

export async function openedExample(example: string, notify: Notify): Promise<Opened> {
  return { project: new Project(await loadExample(example), notify), example };
}

async function openedLink(notify: Notify): Promise<Opened | undefined> {
  if (!isLink(location.hash)) return undefined;
  try {
    return { project: new Project(contentsOf(await fromFragment(location.hash)), notify), isLink: true };
  } catch (error) {
    notify((error as Error).message);
    return undefined;
  }
}

/** A new tab leaves alone what another has open: whoever opens one to try something would type over it. */
async function latestIdleProject(): Promise<string | undefined> {
  const held = (await navigator.locks?.query())?.held ?? [];
  const isIdle = (id: string): boolean => held.every(({ name }) => name !== LOCK + id);
  const latest = (await listProjects()).find(({ deletedAt }) => !deletedAt);
  return latest && isIdle(latest.id) ? latest.id : undefined;
}

async function openedBefore(notify: Notify): Promise<Opened | undefined> {
  try {
    await recover().catch(() => {});
    const id = sessionStorage.getItem(CURRENT) ?? (await latestIdleProject());
    if (EXAMPLES.some(({ name }) => name === id)) return await openedExample(id as string, notify);
    const project = id === undefined ? undefined : await Project.load(id, notify);
    return project && { project };
  } catch {
    // The browser forbids storage here. The first edit says so.
    return undefined;
  }
}

async function openedFirst(notify: Notify): Promise<Opened> {
  return (await openedLink(notify)) ?? (await openedBefore(notify)) ?? openedExample(EXAMPLES[0]?.name ?? "", notify);
}

function remember(name: string | undefined): void {
  if (name === undefined) return;
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  try {
    sessionStorage.setItem(CURRENT, name);
  } catch {
    // Without storage there is nothing to come back to.
  }
}

/** For as long as the project is open. */
function guard(project: Project, signal: AbortSignal): void {
  const leaveEdits = (): void => {
    if (project.isSaving || project.failure) leaveForRecovery(project.record());
  };
  const askIfUnsaved = (event: Event): void => {
    if (project.failure || project.copying > 0) event.preventDefault();
  };
  addEventListener("pagehide", leaveEdits, { signal });
  addEventListener("beforeunload", askIfUnsaved, { signal });
  // A tab in the background may have been frozen, and missed the news of a change.
  addEventListener("focus", () => project.catchUp(), { signal });
  if (project.id === undefined) return;
  const released = new Promise((resolve) => signal.addEventListener("abort", resolve));
  navigator.locks?.request(LOCK + project.id, { mode: "shared" }, () => released).catch(() => {});
}

export function useProject(notify: Notify): [Opened | undefined, (opened: Opened) => void] {
  const [opened, setOpened] = useState<Opened>();
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const project = opened?.project;

  function open(next: Opened): void {
    const mayLeave = !project?.failure || confirm(`${project.failure} Leave this project, and lose what is not saved?`);
    if (mayLeave) setOpened({ ...next, takesFocus: !next.isLink });
  }

  useEffect(() => {
    openedFirst(notify).then((first) => {
      setOpened(first);
      releaseStrayBytes().catch(() => {});
    });
  }, [notify]);

  useEffect(() => {
    const openLink = async (): Promise<void> => {
      const link = await openedLink(notify);
      if (link) open(link);
    };
    addEventListener("hashchange", openLink);
    return () => removeEventListener("hashchange", openLink);
  }, [project]);

  useLayoutEffect(() => {
    if (!project) return;
    remember(project.id ?? opened.example);
    project.changeView({});
    const closed = new AbortController();
    guard(project, closed.signal);
    const unsubscribe = project.subscribe(() => redraw());
    return () => {
      closed.abort();
      unsubscribe();
    };
  }, [opened, project?.id]);

  return [opened, open];
}
