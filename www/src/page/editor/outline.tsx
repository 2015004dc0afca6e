// The functions of the file in the editor, also where the running script does not reach that file.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Engine, FileOutline } from "../../engine/hopscotch.js";
import type { ShowPlace } from "../format.js";
import type { Inputs } from "../use-engine.js";
import { isScript } from "../workspace.js";

/** Such a file needs a compilation of its own, so that waits for a longer pause. */
const OUTLINE_PAUSE_MS = 500;

export function OutlineMenu({
  outline,
  showPlace,
}: {
  outline?: FileOutline;
  showPlace: ShowPlace;
}): JSX.Element | null {
  const functions = outline?.functions.filter(({ place }) => place?.file === outline.file) ?? [];
  if (functions.length === 0) return null;
  const choose = (menu: HTMLSelectElement): void => {
    const place = functions[Number(menu.value)]?.place;
    menu.value = "";
    if (place) showPlace(place);
  };
  return (
    <select aria-label="Outline" value="" onChange={(event) => choose(event.currentTarget)}>
      <option value="" hidden>
        Outline
      </option>
      {functions.map(({ name, place }, at) => (
        <option key={name} value={at}>
          {name}, line {place?.line}
        </option>
      ))}
    </select>
  );
}

/** The text of a library file, and the outline of any file that the running script does not reach. */
export function useOtherFile(
  engine: Engine | undefined,
  file: string,
  text: string | undefined,
  isCompiled: boolean,
  { options }: Inputs,
): { text?: string; outline?: FileOutline } {
  const [library, setLibrary] = useState<{ file: string; text: string | null }>();
  const [outline, setOutline] = useState<FileOutline>();
  const isInLibrary = text === undefined;
  useEffect(() => {
    if (isInLibrary) engine?.libraryText(file).then((text) => setLibrary({ file, text }));
  }, [engine, file, isInLibrary]);
  const shownText = text ?? (library?.file === file ? library.text : undefined) ?? undefined;
  useEffect(() => {
    if (isCompiled || shownText === undefined || !isScript(file)) return;
    const timer = setTimeout(
      () => engine?.outline(shownText, { ...options, name: file }).then(([found]) => setOutline(found)),
      OUTLINE_PAUSE_MS,
    );
    return () => clearTimeout(timer);
  }, [engine, file, shownText, isCompiled]);
  return { text: shownText, outline: outline?.file === file ? outline : undefined };
}
