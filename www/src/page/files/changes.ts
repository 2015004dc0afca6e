// Changes to a project's files that take something away. Each says so, and can be undone.

import type { Notify } from "../notice.js";
import {
  type Additions,
  asAddition,
  type Contents,
  freePath,
  type RemovedFile,
  withAdded,
  withDeleted,
  withoutRemoved,
} from "../projects/contents.js";
import type { Project } from "../projects/project.js";

/** `pathOf` gives each file its place. What stands there is kept among the removed files. */
async function restore(project: Project, files: RemovedFile[], pathOf: (file: RemovedFile) => string): Promise<void> {
  const additions = await Promise.all(files.map((file) => asAddition(file, pathOf(file))));
  const texts = Object.fromEntries(additions.flatMap(({ texts }) => Object.entries(texts)));
  const data = Object.fromEntries(additions.flatMap(({ data }) => Object.entries(data)));
  project.update((contents) => withAdded(withoutRemoved(contents, files), { texts, data }));
}

/** It never takes another file's place. */
export function restoreBeside(project: Project, file: RemovedFile): Promise<void> {
  return restore(project, [file], ({ path }) => freePath(project.contents, path));
}

function offerUndo(project: Project, earlier: Contents, what: (paths: string) => string, notify: Notify): void {
  const known = new Set(earlier.removed);
  const gone = project.contents.removed.filter((file) => !known.has(file) && file.reason !== "typed over");
  if (gone.length === 0) return;
  const paths = gone.length > 3 ? `${gone.length} files` : gone.map(({ path }) => `\`${path}\``).join(", ");
  notify(what(paths), () => restore(project, gone, ({ path }) => path));
}

export function remove(project: Project, fileOrFolder: string, notify: Notify): void {
  const earlier = project.contents;
  project.update((contents) => withDeleted(contents, fileOrFolder));
  offerUndo(project, earlier, (paths) => `Deleted ${paths}.`, notify);
}

export async function add(project: Project, additions: Additions, notify: Notify, cleared?: string[]): Promise<void> {
  const earlier = project.contents;
  await project.add(additions, cleared);
  offerUndo(
    project,
    earlier,
    (paths) => `Replaced ${paths}. The earlier version is kept under “Deleted and earlier”.`,
    notify,
  );
}
