// The files, the editor, its problems, and the script's arguments and data.

import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Definition, Engine, Place } from "../engine/hopscotch.js";
import type { DroppedFiles } from "./data/dropped.js";
import { InputsBar } from "./data/inputs-bar.js";
import { Editor, type EditorControls } from "./editor/editor.js";
import { SCRIPT_NAME, type ShowPlace } from "./format.js";
import { Problems } from "./problems.js";
import type { Compilation, Inputs, Run } from "./use-engine.js";
import type { Workspace } from "./workspace.js";

interface Props {
  engine?: Engine;
  workspace: Workspace;
  change: (changes: Partial<Workspace>) => void;
  dropped: DroppedFiles;
  inputs: Inputs;
  compilation: Compilation;
  run?: Run;
  revealed?: Place;
  showPlace: ShowPlace;
  onRun: () => void;
  onCursor: (file: string, line: number, isClick: boolean) => void;
}

export function SourcePane(props: Props): JSX.Element {
  const { engine, workspace, change, dropped, inputs, compilation, run, revealed, showPlace } = props;
  const [chosen, choose] = useState<{ file: string; place?: Place }>({ file: SCRIPT_NAME });
  const [library, setLibrary] = useState<{ file: string; text: string }>();
  const [builtIn, setBuiltIn] = useState<Definition[]>([]);
  const [controls, seen] = [useRef<EditorControls | undefined>(undefined), useRef(revealed)];
  const own = new Map([
    [SCRIPT_NAME, workspace.script],
    ...Object.entries(workspace.files).filter(([name]) => name !== SCRIPT_NAME),
  ]);
  const file = own.has(chosen.file) || chosen.file === library?.file ? chosen.file : SCRIPT_NAME;

  const isOwn = revealed && own.has(revealed.file);
  useEffect(() => {
    if (!revealed || revealed === seen.current) return;
    seen.current = revealed;
    if (isOwn) return choose({ file: revealed.file, place: revealed });
    engine?.libraryText(revealed.file).then((text) => {
      if (text === null) return;
      setLibrary({ file: revealed.file, text });
      choose({ file: revealed.file, place: revealed });
    });
  }, [revealed, isOwn, engine, seen]);
  // Listing them unpacks the whole library, so it waits until the editor is about to be used.
  const [isUsed, setUsed] = useState(false);
  useEffect(() => void (isUsed && engine?.builtInFunctions().then(setBuiltIn)), [engine, isUsed]);

  const isCurrent = compilation.inputs === inputs;
  const outcome = run?.inputs === inputs ? run.outcome : undefined;
  // A run's errors are marked too, until the text changes.
  const knowledge = useMemo(() => {
    const all = [...compilation.diagnostics, ...(outcome?.diagnostics ?? [])];
    const diagnostics = [...new Map(all.map((own) => [JSON.stringify(own), own])).values()];
    const plan = compilation.planInputs === compilation.inputs ? compilation.plan : undefined;
    return isCurrent
      ? { diagnostics, plan, outline: compilation.outline.find((outline) => outline.file === file) }
      : undefined;
  }, [compilation, isCurrent, outcome, file]);

  function addFile(): void {
    const name = prompt("The new file's name, as `source` or `read` will give it:", "helpers.dml")?.trim();
    if (name && !own.has(name)) change({ files: { ...workspace.files, [name]: "" } });
    if (name) choose({ file: name });
  }

  function removeFile(): void {
    const { [file]: text, ...files } = workspace.files;
    if (!text || confirm(`Delete ${file}? This cannot be undone.`)) change({ files });
  }

  return (
    <section class="source" aria-label="Script" onFocusIn={() => setUsed(true)} onPointerMove={() => setUsed(true)}>
      <nav class="bar tabs files" aria-label="Files">
        {[...own.keys(), ...(library ? [library.file] : [])].map((name) => (
          <button
            type="button"
            key={name}
            aria-pressed={name === file}
            title={name}
            onClick={() => choose({ file: name })}
          >
            {own.has(name) ? name : `${name.split("/").pop()} (library)`}
          </button>
        ))}
        <button type="button" onClick={addFile} aria-label="New file" title="New file">
          +
        </button>
        {file !== SCRIPT_NAME && own.has(file) && (
          <button type="button" class="end" onClick={removeFile}>
            Delete this file
          </button>
        )}
      </nav>
      <Editor
        file={file}
        text={own.get(file) ?? library?.text ?? ""}
        readOnly={!own.has(file)}
        knowledge={knowledge}
        builtIn={builtIn}
        revealed={chosen.place}
        controls={controls}
        onChange={(text) =>
          change(file === SCRIPT_NAME ? { script: text } : { files: { ...workspace.files, [file]: text } })
        }
        onRun={props.onRun}
        onCursor={(line, isClick) => props.onCursor(file, line, isClick)}
        showPlace={showPlace}
      />
      <Problems diagnostics={compilation.diagnostics} showPlace={showPlace} />
      <InputsBar
        engine={engine}
        args={workspace.args}
        onArgs={(args) => change({ args })}
        dropped={dropped}
        missing={Object.keys(workspace.missing)}
        insert={(line) => controls.current?.insertLine(line)}
      />
    </section>
  );
}
