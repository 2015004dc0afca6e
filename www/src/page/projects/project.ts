// A project that is open in this tab. Every change is saved at once, and other tabs that have it open follow.

import type { Notify } from "../notice.js";
import { PROGRAM_PARTS, titleOf, type View, type Workspace } from "../workspace.js";
import {
  type Additions,
  type Contents,
  type DataFile,
  newId,
  withAdded,
  withEdited,
  withVersionKept,
} from "./contents.js";
import {
  type Loaded,
  loadProject,
  type ProjectRecord,
  recordOf,
  storeBytes,
  storeProject,
  storeVisit,
} from "./database.js";
import { withdrawFromRecovery } from "./recovery.js";

const MAX_NAMED_FILES = 5;

const news = new BroadcastChannel("hopscotch.projects");
const following = new Set<Project>();
news.onmessage = ({ data: id }) => tellFollowers(id);
let hasAskedToPersist = false;

function tellFollowers(id: string, except?: Project): void {
  for (const project of following) if (project.id === id && project !== except) project.catchUp();
}

const filesIn = ({ data, removed }: Contents): DataFile[] => [...Object.values(data), ...removed];

function haveSameGivenFiles(a: Contents, b: Contents): boolean {
  const areAllIn = (some: Contents, other: Contents): boolean =>
    Object.entries(some.data).every(([path, file]) => file.isWritten || other.data[path] === file);
  return areAllIn(a, b) && areAllIn(b, a);
}

function reasonOf(error: unknown): string {
  const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
  return isFull ? "this browser's storage is full" : `this browser refused (${(error as Error | null)?.message})`;
}

export class Project {
  /** It tells this opening from any other, of the same project too. */
  readonly writer = newId();
  /** An example or a link has none until it is changed. */
  id?: string;
  contents: Contents;
  /** It counts the changes to the data, other than by a run. */
  dataVersion = 0;
  /** Why something is not saved. */
  failure?: string;
  /** How many additions are being copied in. */
  copying = 0;

  #revision = 0;
  #hasChanged = false;
  #saving?: Promise<void>;
  #storedKeys = new Set<string>();
  /** Trying these at every keystroke would keep the scripts from being saved. */
  #refusedKeys = new Map<string, string>();
  #listeners = new Set<() => void>();

  constructor(
    contents: Contents,
    private notify: Notify,
  ) {
    this.contents = contents;
  }

  static async load(id: string, notify: Notify): Promise<Project | undefined> {
    const loaded = await loadProject(id);
    if (!loaded) return undefined;
    if (loaded.lost.length > 0)
      notify(`These files had not been saved, and need to be added again: ${loaded.lost.join(", ")}.`);
    const project = new Project(loaded.contents, notify);
    project.#adopt(loaded);
    return project;
  }

  #adopt({ record, contents }: Loaded): void {
    this.id = record.id;
    this.contents = contents;
    this.#revision = record.revision;
    this.#storedKeys = new Set(filesIn(contents).map(({ id }) => id));
  }

  /** It follows other tabs for as long as anyone listens. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    following.add(this);
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) following.delete(this);
    };
  }

  #announce(): void {
    for (const listener of this.#listeners) listener();
  }

  get isSaving(): boolean {
    return this.#saving !== undefined;
  }

  /** Takes over what another tab has saved, and keeps this tab's view. */
  async catchUp(): Promise<void> {
    const loaded = this.id === undefined ? undefined : await loadProject(this.id);
    if (!loaded || loaded.record.revision <= this.#revision || this.isSaving || this.failure) return;
    // The engine knows a file by its object, and would load a new one again.
    const known = new Map(Object.values(this.contents.data).map((file) => [file.id, file]));
    const data = Object.entries(loaded.contents.data).map(([path, file]) => [path, known.get(file.id) ?? file]);
    const workspace = { ...loaded.contents.workspace, view: this.contents.workspace.view };
    this.#adopt({ ...loaded, contents: { ...loaded.contents, workspace, data: Object.fromEntries(data) } });
    this.dataVersion++;
    this.#announce();
  }

  update(change: (contents: Contents) => Contents): void {
    const earlier = this.contents;
    this.contents = change(earlier);
    if (this.contents.data !== earlier.data && !haveSameGivenFiles(earlier, this.contents)) this.dataVersion++;
    this.save();
  }

  /** Looking around in an example or a link is no work to keep, so a change of the view alone saves no project. */
  change({ view, ...changes }: Partial<Workspace>): void {
    if (view) this.changeView(view);
    if (Object.keys(changes).length === 0) return;
    const isEdit = PROGRAM_PARTS.some((part) => part in changes);
    this.update((contents) => ({
      ...contents,
      workspace: { ...contents.workspace, ...(isEdit && { profile: undefined }), ...changes },
    }));
  }

  changeView(changes: Partial<View>): void {
    const { workspace } = this.contents;
    const view = { ...workspace.view, ...changes };
    this.contents = { ...this.contents, workspace: { ...workspace, view } };
    // A view that is not remembered is no loss, and a real failure shows at the next edit.
    if (this.id !== undefined) storeVisit(this.id, view).catch(() => {});
    this.#announce();
  }

  edit(path: string, text: string): void {
    const isKept = this.id !== undefined;
    this.update((contents) => withEdited(isKept ? withVersionKept(contents, path, text) : contents, path, text));
  }

  /** The bytes are copied in first, which for a large file takes a while. Edits are saved meanwhile. */
  async add({ texts, data }: Additions, cleared?: string[]): Promise<void> {
    this.copying++;
    this.#announce();
    const copies = await this.#copiesOf(data);
    this.copying--;
    this.update((contents) => withAdded(contents, { texts, data: copies }, cleared));
  }

  /** Saves a new project whose data comes from outside. */
  async copyIn(): Promise<void> {
    this.contents = { ...this.contents, data: await this.#copiesOf(this.contents.data) };
    await this.save();
  }

  async #copiesOf(data: Contents["data"]): Promise<Contents["data"]> {
    const copies = await this.#storeBytes(Object.values(data));
    return Object.fromEntries(
      Object.entries(data).map(([path, file]) => [path, { ...file, blob: copies.get(file.id) ?? file.blob }]),
    );
  }

  async #storeBytes(files: DataFile[]): Promise<Map<string, Blob>> {
    const fresh = files.filter(({ id }) => !this.#storedKeys.has(id) && !this.#refusedKeys.has(id));
    try {
      const copies = fresh.length > 0 ? await storeBytes(fresh) : new Map();
      for (const { id } of fresh) this.#storedKeys.add(id);
      return copies;
    } catch (error) {
      for (const { id } of fresh) this.#refusedKeys.set(id, reasonOf(error));
      return new Map();
    }
  }

  retry(): void {
    this.#refusedKeys.clear();
    this.save();
  }

  /** It resolves once all changes so far are saved, or have failed to be. */
  save(): Promise<void> {
    if (!hasAskedToPersist) navigator.storage?.persist?.();
    hasAskedToPersist = true;
    this.id ??= newId();
    this.#hasChanged = true;
    this.#saving ??= this.#saveUntilSettled();
    this.#announce();
    return this.#saving;
  }

  async #saveUntilSettled(): Promise<void> {
    try {
      while (this.#hasChanged) {
        this.#hasChanged = false;
        await this.#saveOnce();
      }
      this.failure = this.#refusedFiles();
    } catch (error) {
      this.failure = `Your changes are not saved, since ${reasonOf(error)}.`;
    }
    this.#saving = undefined;
    this.#announce();
  }

  #refusedFiles(): string | undefined {
    const refused = Object.entries(this.contents.data).filter(([, { id }]) => this.#refusedKeys.has(id));
    if (!refused[0]) return undefined;
    const paths =
      refused.length > MAX_NAMED_FILES ? `${refused.length} files` : refused.map(([path]) => path).join(", ");
    return `Not saved, since ${this.#refusedKeys.get(refused[0][1].id)}: ${paths}.`;
  }

  async #saveOnce(): Promise<void> {
    const record = this.record();
    const files = filesIn(this.contents);
    await this.#storeBytes(files);
    const revision = await storeProject(record);
    if (revision === undefined) return this.#becomeACopy();
    this.#revision = revision;
    withdrawFromRecovery(this.writer);
    news.postMessage(record.id);
    // A stopped run saves what it wrote after its project was left, and this tab may have opened that again.
    tellFollowers(record.id, this);
  }

  #becomeACopy(): void {
    const name = `${titleOf(this.contents.workspace)} (copy)`;
    this.id = newId();
    this.#storedKeys.clear();
    this.change({ name });
    this.notify(
      `Another tab changed this project at the same time. Both versions are kept, and this one is now “${name}”.`,
    );
  }

  record(): ProjectRecord {
    const id = this.id ?? newId();
    return { id, revision: this.#revision, writer: this.writer, savedAt: Date.now(), ...recordOf(this.contents) };
  }
}
