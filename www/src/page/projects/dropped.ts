// Files and folders that are dropped anywhere on the page.

import { useEffect, useRef, useState } from "preact/hooks";

/** By their paths, with the name of any folder that they came in. */
export type Dropped = [path: string, file: Blob][];

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const all: FileSystemEntry[] = [];
  // A reader gives a batch at a time, and an empty one at the end.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return all;
    all.push(...batch);
  }
}

async function filesUnder(entry: FileSystemEntry): Promise<Dropped> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const visible = (await entriesOf(entry as FileSystemDirectoryEntry)).filter(({ name }) => !name.startsWith("."));
  return (await Promise.all(visible.map(filesUnder))).flat();
}

/** The items can be looked at only during the event, so nothing is awaited before that. */
async function filesIn({ items }: DataTransfer): Promise<Dropped> {
  const found = Array.from(items, async (item): Promise<Dropped> => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesUnder(entry);
    return file ? [[file.name, file]] : [];
  });
  return (await Promise.all(found)).flat();
}

export const picked = (files: FileList): Dropped =>
  Array.from(files, (file) => [file.webkitRelativePath || file.name, file]);

/** It gives whether something is being held over the page. */
export function useDrop(onDrop: (files: Promise<Dropped>) => void): boolean {
  const [isHovering, setHovering] = useState(false);
  const latest = useRef(onDrop);
  latest.current = onDrop;
  useEffect(() => {
    // Caught on the way down, or the editor would paste the file's text into the script.
    const listen = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      setHovering(event.type === "dragover");
      if (event.type === "drop") latest.current(filesIn(event.dataTransfer));
    };
    const done = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, listen, { capture: true, signal: done.signal });
    return () => done.abort();
  }, []);
  return isHovering;
}
