// The project's files, what its runs wrote, its arguments, and what was taken away.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { FileOutline } from "../../engine/hopscotch.js";
import { download } from "../download.js";
import { bytes } from "../format.js";
import { NameField } from "../name-field.js";
import type { Notify } from "../notice.js";
import {
  checkedPath,
  freePath,
  isWithin,
  type RemovedFile,
  withAdded,
  withCopied,
  withMoved,
  withoutRemoved,
} from "../projects/contents.js";
import { type Dropped, picked } from "../projects/dropped.js";
import type { Project } from "../projects/project.js";
import { textsOf } from "../workspace.js";
import { ArgumentsForm } from "./arguments-form.js";
import { remove, restoreBeside } from "./changes.js";
import { type FileActions, FileTree, type Leaf } from "./tree.js";

const MAX_REMOVED_LISTED = 100;

interface Props {
  project: Project;
  outline?: FileOutline[];
  /** The file in the editor, and the one in the preview. */
  current: (string | undefined)[];
  onOpen: (path: string) => void;
  onAdd: (files: Dropped) => void;
  notify: Notify;
  fillButton: JSX.Element;
}

async function downloadFrom({ contents }: Project, fileOrFolder: string): Promise<void> {
  const blobs = Object.entries(contents.data).map(([path, { blob }]): [string, Blob] => [path, blob]);
  const files = [...Object.entries(textsOf(contents.workspace)), ...blobs].filter(([path]) =>
    isWithin(path, fileOrFolder),
  );
  if (files[0]?.[0] === fileOrFolder) return download(fileOrFolder, files[0][1]);
  const { zipped } = await import("../sharing/archive.js");
  download(`${fileOrFolder}.zip`, await zipped(Object.fromEntries(files)));
}

function Picker({ title, isFolder, onAdd }: { title: string; isFolder?: boolean } & Pick<Props, "onAdd">): JSX.Element {
  const pick = (input: HTMLInputElement): void => {
    if (input.files) onAdd(picked(input.files));
    input.value = "";
  };
  return (
    <label class="button" title="Or drop them anywhere. Nothing is uploaded.">
      {title}
      <input
        type="file"
        multiple
        class="unseen"
        {...(isFolder && { webkitdirectory: true })}
        onChange={(event) => pick(event.currentTarget)}
      />
    </label>
  );
}

function Removed({ project }: Pick<Props, "project">): JSX.Element | null {
  const { removed } = project.contents;
  if (removed.length === 0) return null;
  const size = bytes(removed.reduce((sum, { blob }) => sum + blob.size, 0));
  const empty = (): void => {
    if (!confirm(`Delete these for good, and free ${size}? This cannot be undone.`)) return;
    project.update((contents) => withoutRemoved(contents, removed));
  };
  const when = ({ removedAt }: RemovedFile): string =>
    new Date(removedAt).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  return (
    <details class="removed-files">
      <summary>Deleted and earlier ({removed.length})</summary>
      <ul>
        {removed.slice(0, MAX_REMOVED_LISTED).map((file) => (
          <li key={file}>
            {file.path}{" "}
            <span class="remark">
              {file.reason} {when(file)}
            </span>{" "}
            <button
              type="button"
              class="link"
              aria-label={`Restore ${file.path}`}
              onClick={() => restoreBeside(project, file)}
            >
              Restore
            </button>
          </li>
        ))}
      </ul>
      {removed.length > MAX_REMOVED_LISTED && (
        <p class="remark">And {removed.length - MAX_REMOVED_LISTED} older ones.</p>
      )}
      <button type="button" class="link" onClick={empty}>
        Delete these for good
      </button>
    </details>
  );
}

export function FilesPane({ project, outline, current, onOpen, onAdd, notify, fillButton }: Props): JSX.Element {
  const [isNaming, setNaming] = useState(false);
  const { workspace, data } = project.contents;
  const texts = textsOf(workspace);
  const leafOf = (path: string): Leaf => ({ path, size: data[path]?.blob.size });
  const { written = [], given = [] } = Object.groupBy(Object.keys(data), (path) =>
    data[path]?.isWritten ? "written" : "given",
  );
  const scripts = Object.keys(texts).map((path) => ({ path, remark: path === workspace.main ? "runs" : undefined }));
  const absent = Object.keys(workspace.missing).filter(
    (path) => !Object.hasOwn(data, path) && !Object.hasOwn(texts, path),
  );

  function create(typed: string): void {
    const path = checkedPath(project.contents, typed);
    project.update((contents) => withAdded(contents, { texts: { [path]: "" }, data: {} }));
    onOpen(path);
  }
  function rename(path: string, typed: string): void {
    if (typed === path) return;
    const target = checkedPath(project.contents, typed);
    project.update((contents) => withMoved(contents, path, target));
  }
  const actions: FileActions = {
    current,
    open: onOpen,
    rename,
    duplicate: (path) => project.update((contents) => withCopied(contents, path, freePath(contents, path))),
    download: (path) => void downloadFrom(project, path).catch((error: Error) => notify(error.message)),
    remove: (path) => remove(project, path, notify),
  };

  return (
    <section class="files-pane" aria-label="Files">
      <div class="bar">
        <h2>Files</h2>
        <span class="end" />
        {fillButton}
      </div>
      <div class="scroll">
        <FileTree leaves={[...scripts, ...given.map(leafOf)]} actions={actions} />
        {absent.map((path) => (
          <p key={path} class="absent">
            {path} <span class="remark">sizes only: add the file to run</span>
          </p>
        ))}
        {isNaming && (
          <NameField
            label="The new file's path"
            initial={freePath(project.contents, "helpers.dml")}
            onName={create}
            onClose={() => setNaming(false)}
          />
        )}
        <div class="row">
          <button type="button" onClick={() => setNaming(true)}>
            New file
          </button>
          <Picker title="Add files" onAdd={onAdd} />
          <Picker title="Add a folder" isFolder onAdd={onAdd} />
        </div>
        {written.length > 0 && (
          <section aria-label="Written">
            <h3>Written</h3>
            <FileTree leaves={written.map(leafOf)} actions={actions} />
          </section>
        )}
        <h3>Arguments</h3>
        <ArgumentsForm args={workspace.args} outline={outline} onArgs={(args) => project.change({ args })} />
        <Removed project={project} />
      </div>
    </section>
  );
}
