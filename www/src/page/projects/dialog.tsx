// The user's projects, the deleted ones, and the examples.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { EXAMPLES } from "../examples.js";
import { counted } from "../format.js";
import { Modal } from "../modal.js";
import { NameField } from "../name-field.js";
import { type Notice, NoticeBar, type Notify } from "../notice.js";
import { titleOf, workspaceOf } from "../workspace.js";
import { contentsOf, newId } from "./contents.js";
import { deleteForGood, type Listed, listProjects, markDeleted, storeProject } from "./database.js";
import { Project } from "./project.js";
import { SpaceInUse } from "./space.js";
import { type Opened, openedExample } from "./use-project.js";

interface Props {
  current: Project;
  open: (opened: Opened) => void;
  notify: Notify;
  onClose: () => void;
}

function summary({ workspace, data, usedAt }: Listed): string {
  const files = counted(1 + Object.keys(workspace.files).length + data.length, "file");
  return `${files}, ${new Date(usedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`;
}

export function ProjectsDialog({ current, open, notify, onClose }: Props): JSX.Element {
  const [listed, setListed] = useState<Listed[]>([]);
  const [renamed, setRenamed] = useState<string>();
  const [notice, setNotice] = useState<Notice>();
  const attempt = (action: () => Promise<unknown>) => (): Promise<void> =>
    action()
      .then(listProjects)
      .then(setListed, (error: Error) => setNotice({ message: `That did not work: ${error.message}` }));
  useEffect(() => void attempt(async () => current.isSaving && current.save())(), []);

  const load = async (id: string): Promise<Project | undefined> =>
    id === current.id ? current : Project.load(id, notify);
  function show(opened: Opened): void {
    onClose();
    if (opened.project !== current) open(opened);
  }
  async function showStored(id: string): Promise<void> {
    const project = await load(id);
    if (project) show({ project });
  }
  async function create(): Promise<void> {
    const project = new Project(contentsOf(workspaceOf("")), notify);
    project.save();
    show({ project });
  }
  async function rename(id: string, name: string): Promise<void> {
    const project = await load(id);
    project?.change({ name });
    await project?.save();
  }
  function duplicate({ usedAt: _, ...record }: Listed): Promise<unknown> {
    const workspace = { ...record.workspace, name: `${titleOf(record.workspace)} (copy)` };
    return storeProject({ ...record, id: newId(), savedAt: Date.now(), workspace });
  }
  async function remove({ id, workspace }: Listed): Promise<void> {
    await markDeleted(id, true);
    setNotice({ message: `Deleted “${titleOf(workspace)}”.`, undo: attempt(() => markDeleted(id, false)) });
    if (id === current.id) open(await openedExample(EXAMPLES[0]?.name ?? "", notify));
  }
  async function removeForGood(record: Listed): Promise<void> {
    if (confirm(`Delete “${titleOf(record.workspace)}” for good? This cannot be undone.`)) await deleteForGood(record);
  }

  const action = (label: string, record: Listed, onClick: () => unknown): JSX.Element => (
    <button type="button" class="link" aria-label={`${label} ${titleOf(record.workspace)}`} onClick={onClick}>
      {label}
    </button>
  );
  const row = (record: Listed): JSX.Element => (
    <li key={record.id}>
      {renamed === record.id ? (
        <NameField
          label="The project's name"
          initial={titleOf(record.workspace)}
          onName={(name) => attempt(() => rename(record.id, name))()}
          onClose={() => setRenamed(undefined)}
        />
      ) : (
        <>
          <button
            type="button"
            class="entry"
            aria-current={record.id === current.id}
            onClick={attempt(() => showStored(record.id))}
          >
            <strong>{titleOf(record.workspace)}</strong> <span class="remark">{summary(record)}</span>
          </button>
          {action("Rename", record, () => setRenamed(record.id))}
          {action(
            "Duplicate",
            record,
            attempt(() => duplicate(record)),
          )}
          {action(
            "Delete",
            record,
            attempt(() => remove(record)),
          )}
        </>
      )}
    </li>
  );
  const { kept = [], deleted = [] } = Object.groupBy(listed, ({ deletedAt }) => (deletedAt ? "deleted" : "kept"));

  return (
    <Modal title="Projects" onClose={onClose}>
      {notice && <NoticeBar notice={notice} onDismiss={() => setNotice(undefined)} />}
      <div class="row">
        <button type="button" class="primary" onClick={attempt(create)}>
          New project
        </button>
        <span class="remark">Or drop a folder or a zip on the page.</span>
      </div>
      <ul class="projects" aria-label="Your projects">
        {kept.map(row)}
      </ul>
      {deleted.length > 0 && (
        <details>
          <summary>Deleted projects ({deleted.length})</summary>
          <ul class="projects" aria-label="Deleted projects">
            {deleted.map((record) => (
              <li key={record.id}>
                <span class="entry">{titleOf(record.workspace)}</span>
                {action(
                  "Restore",
                  record,
                  attempt(() => markDeleted(record.id, false)),
                )}
                {action(
                  "Delete for good",
                  record,
                  attempt(() => removeForGood(record)),
                )}
              </li>
            ))}
          </ul>
        </details>
      )}
      <h3>Examples</h3>
      <ul class="examples" aria-label="Examples">
        {EXAMPLES.map(({ name, title }) => (
          <li key={name}>
            <button type="button" class="entry" onClick={attempt(async () => show(await openedExample(name, notify)))}>
              {title}
            </button>
          </li>
        ))}
      </ul>
      <SpaceInUse changes={listed} />
    </Modal>
  );
}
