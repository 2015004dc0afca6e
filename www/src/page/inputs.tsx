// The script's arguments and the files that it can read. Nothing is uploaded.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { bytes } from "./format.js";

export interface DroppedFiles {
  files: Record<string, File>;
  hovering: boolean;
  add: (files: Iterable<File>) => void;
  remove: (name: string) => void;
}

export function useDroppedFiles(): DroppedFiles {
  const [files, setFiles] = useState<Record<string, File>>({});
  const [hovering, setHovering] = useState(false);
  const add = (added: Iterable<File>): void => {
    const named = Object.fromEntries(Array.from(added, (file) => [file.name, file]));
    setFiles((earlier) => ({ ...earlier, ...named }));
  };
  const remove = (name: string): void => setFiles(({ [name]: _, ...rest }) => rest);

  useEffect(() => {
    // Caught on the way down, or the editor would paste the file's text into the script.
    const listen = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      setHovering(event.type === "dragover");
      if (event.type === "drop") add(event.dataTransfer.files);
    };
    const done = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, listen, { capture: true, signal: done.signal });
    return () => done.abort();
  }, []);
  return { files, hovering, add, remove };
}

interface Props {
  args: string;
  onArgs: (args: string) => void;
  dropped: DroppedFiles;
}

export function InputsBar({ args, onArgs, dropped }: Props): JSX.Element {
  const pick = (input: HTMLInputElement): void => {
    dropped.add(input.files ?? []);
    input.value = "";
  };
  return (
    <div class="bar inputs">
      <input
        aria-label="Script arguments"
        placeholder="Arguments: n=100 rate=0.5"
        spellcheck={false}
        value={args}
        onInput={(event) => onArgs(event.currentTarget.value)}
      />
      {Object.entries(dropped.files).map(([name, file]) => (
        <span key={name} class="chip" title={`read(${JSON.stringify(name)}, format="csv")`}>
          {name} <span class="remark">{bytes(file.size)}</span>
          <button type="button" class="link" aria-label={`Remove ${name}`} onClick={() => dropped.remove(name)}>
            ×
          </button>
        </span>
      ))}
      <label class="button" title="Or drop files anywhere. They stay in this tab.">
        Add files
        <input type="file" multiple class="unseen" onChange={(event) => pick(event.currentTarget)} />
      </label>
    </div>
  );
}
