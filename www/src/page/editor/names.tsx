// The uses of a name, and giving it another, across the project's scripts.

import { Text } from "@codemirror/state";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Engine, Options, Place, Position } from "../../engine/hopscotch.js";
import { counted, PlaceLink, type ShowPlace } from "../format.js";
import { NameField } from "../name-field.js";
import type { Notify } from "../notice.js";
import type { Project } from "../projects/project.js";
import { programOf, textsOf } from "../workspace.js";
import type { EditorControls } from "./editor.js";
import { rangeOf } from "./positions.js";

const documentOf = (text: string): Text => Text.of(text.split(/\r\n?|\n/));

function renamedIn(text: string, places: Place[], name: string): string {
  let changed = documentOf(text);
  // From the end, so that the earlier places stay where they are.
  for (const { from, to } of places.map((place) => rangeOf(changed, place)).reverse())
    changed = changed.replace(from, to, Text.of([name]));
  return changed.toString();
}

/** `asked` are the texts that the places are in. */
function rename(project: Project, asked: Record<string, string>, places: Place[], name: string, notify: Notify): void {
  const byFile = [...Map.groupBy(places, ({ file }) => file)];
  const before = Object.fromEntries(byFile.map(([file]) => [file, asked[file] ?? ""]));
  const after = Object.fromEntries(byFile.map(([file, inFile]) => [file, renamedIn(before[file] ?? "", inFile, name)]));
  const exchange = (from: Record<string, string>, to: Record<string, string>): boolean => {
    const texts = textsOf(project.contents.workspace);
    if (Object.entries(from).some(([file, text]) => texts[file] !== text)) return false;
    project.change(programOf({ ...texts, ...to }, project.contents.workspace.main));
    return true;
  };
  if (!exchange(before, after)) throw new Error("The text has changed meanwhile. Try again.");
  const undo = (): unknown =>
    exchange(after, before) || notify("Those files have changed since. Rename it back instead.");
  notify(`Renamed ${counted(places.length, "place")} in ${counted(byFile.length, "file")}.`, undo);
}

interface Props {
  places: Place[];
  texts: Record<string, string>;
  showPlace: ShowPlace;
  onClose: () => void;
}

function References({ places, texts, showPlace, onClose }: Props): JSX.Element {
  const files = [...new Set(places.map(({ file }) => file))];
  const lines = new Map(files.map((file) => [file, texts[file]?.split(/\r\n?|\n/)]));
  return (
    <section class="references" aria-label="Uses">
      <div class="bar">
        <h2>{places.length > 0 ? counted(places.length, "use") : "Put the cursor on a name first"}</h2>
        <button type="button" class="end" onClick={onClose}>
          Close
        </button>
      </div>
      <ul class="scroll">
        {places.map((place) => (
          <li key={place}>
            <PlaceLink place={place} showPlace={showPlace} />{" "}
            <code>{lines.get(place.file)?.[place.line - 1]?.trim()}</code>
          </li>
        ))}
      </ul>
    </section>
  );
}

interface Surroundings {
  engine?: Engine;
  project: Project;
  controls: { current?: EditorControls };
  showPlace: ShowPlace;
  notify: Notify;
}

interface NameTools {
  findReferences: () => void;
  startRenaming: () => void;
  referenceList?: JSX.Element;
  renameField?: JSX.Element;
}

/** Both are about the name at the editor's cursor. */
export function useNameTools({ engine, project, controls, showPlace, notify }: Surroundings): NameTools {
  const [references, setReferences] = useState<Place[]>();
  const [renaming, setRenaming] = useState<{ name: string; question: [string, Position, Options] }>();
  const texts = textsOf(project.contents.workspace);

  async function findReferences(): Promise<void> {
    if (controls.current) setReferences(await engine?.references(...controls.current.question()));
  }
  async function startRenaming(): Promise<void> {
    const question = controls.current?.question();
    if (!question) return;
    const place = (await engine?.references(...question))?.[0];
    if (!place || !Object.hasOwn(texts, place.file)) return notify("Put the cursor on a name in one of your scripts.");
    const line = Array.from(texts[place.file]?.split(/\r\n?|\n/)[place.line - 1] ?? "");
    setRenaming({ name: line.slice(place.column - 1, place.endColumn - 1).join(""), question });
  }
  async function finishRenaming(name: string): Promise<void> {
    if (!renaming || !engine) return;
    const [source, position, options] = renaming.question;
    const asked = options.files as Record<string, string>;
    rename(project, asked, await engine.rename(source, position, name, options), name, notify);
  }
  function stopRenaming(): void {
    setRenaming(undefined);
    controls.current?.focus();
  }

  return {
    findReferences,
    startRenaming,
    referenceList: references && (
      <References places={references} texts={texts} showPlace={showPlace} onClose={() => setReferences(undefined)} />
    ),
    renameField: renaming && (
      <NameField
        label={`New name of ${renaming.name}`}
        initial={renaming.name}
        onName={finishRenaming}
        onClose={stopRenaming}
      />
    ),
  };
}
