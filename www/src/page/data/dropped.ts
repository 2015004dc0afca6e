// Files dropped on the page. Scripts join the workspace, a zip opens as one, and data stays in this tab.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Content, Engine } from "../../engine/hopscotch.js";
import { SCRIPT_NAME } from "../format.js";
import type { OpenWorkspace } from "../use-workspace.js";
import { workspaceOf } from "../workspace.js";

export interface DroppedFiles {
  files: Record<string, File>;
  hovering: boolean;
  /** The table whose preview is open. */
  previewed?: File;
  preview: (file?: File) => void;
  add: (files: Iterable<File>) => void;
  remove: (name: string) => void;
}

export const isTable = ({ name }: File): boolean => /\.(csv|tsv|txt|tbl|dat|data)(\.gz)?$/i.test(name);

export function useDroppedFiles(
  opened: OpenWorkspace,
  starting: Promise<Engine>,
  notify: (message: string) => void,
): DroppedFiles {
  const [files, setFiles] = useState<Record<string, File>>({});
  const [hovering, setHovering] = useState(false);
  const [previewed, preview] = useState<File>();
  const addData = (added: File[]): void =>
    setFiles((earlier) => ({ ...earlier, ...Object.fromEntries(added.map((file) => [file.name, file])) }));

  const decode = async (content: Content): Promise<string> => (await starting).decode(content);

  async function take(added: File[]): Promise<void> {
    const {
      archives = [],
      scripts = [],
      data = [],
    } = Object.groupBy(added, ({ name }) =>
      /\.zip$/i.test(name) ? "archives" : /\.dml$/i.test(name) ? "scripts" : "data",
    );
    addData(data);
    preview(data.find(isTable));
    const texts: Record<string, string> = Object.fromEntries(
      await Promise.all(scripts.map(async (file) => [file.name, await decode(file)])),
    );
    const { [SCRIPT_NAME]: script, ...others } = texts;
    const workspace = opened.latest();
    // A file of the same name is never overwritten: the two versions become two drafts.
    if (script !== undefined || Object.keys(others).some((name) => name in workspace.files))
      opened.open(script === undefined ? workspace : workspaceOf(script));
    if (scripts.length > 0) opened.change({ files: { ...(script === undefined && workspace.files), ...others } });
    for (const archive of archives) {
      const { workspace, data } = await (await import("../sharing/archive.js")).fromArchive(archive, decode);
      opened.open(workspace);
      addData(data);
    }
  }

  const add = useRef<DroppedFiles["add"]>(() => {});
  add.current = (added) => void take([...added]).catch((error: Error) => notify(error.message));
  useEffect(() => {
    // Caught on the way down, or the editor would paste the file's text into the script.
    const listen = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      setHovering(event.type === "dragover");
      if (event.type === "drop") add.current(event.dataTransfer.files);
    };
    const done = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, listen, { capture: true, signal: done.signal });
    return () => done.abort();
  }, []);

  const remove = (name: string): void => {
    setFiles(({ [name]: _, ...rest }) => rest);
    preview(undefined);
  };
  return { files, hovering, previewed, preview, add: add.current, remove };
}
