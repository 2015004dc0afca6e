// The script's arguments and the data that it can read. Nothing is uploaded.

import type { JSX } from "preact";
import type { Engine } from "../../engine/hopscotch.js";
import { bytes } from "../format.js";
import { onDemand } from "../on-demand.js";
import { type DroppedFiles, isTable } from "./dropped.js";

const Preview = onDemand(async () => (await import("./preview.js")).Preview);

interface Props {
  engine?: Engine;
  args: string;
  onArgs: (args: string) => void;
  dropped: DroppedFiles;
  /** The files that a link left out. */
  missing: string[];
  insert: (line: string) => void;
}

export function InputsBar({ engine, args, onArgs, dropped, missing, insert }: Props): JSX.Element {
  const pick = (input: HTMLInputElement): void => {
    dropped.add(input.files ?? []);
    input.value = "";
  };
  return (
    <>
      {engine && dropped.previewed && (
        <Preview
          key={dropped.previewed}
          engine={engine}
          file={dropped.previewed}
          insert={insert}
          onClose={() => dropped.preview(undefined)}
        />
      )}
      <div class="bar inputs">
        <input
          aria-label="Script arguments"
          placeholder="Arguments: n=100 rate=0.5"
          spellcheck={false}
          value={args}
          onInput={(event) => onArgs(event.currentTarget.value)}
        />
        {Object.entries(dropped.files).map(([name, file]) => (
          <span key={name} class="chip">
            {isTable(file) ? (
              <button type="button" class="link" title="Preview" onClick={() => dropped.preview(file)}>
                {name}
              </button>
            ) : (
              name
            )}
            <span class="remark">{bytes(file.size)}</span>
            <button type="button" class="link" aria-label={`Remove ${name}`} onClick={() => dropped.remove(name)}>
              ×
            </button>
          </span>
        ))}
        {missing
          .filter((name) => !(name in dropped.files))
          .map((name) => (
            <span key={name} class="chip">
              {name} <span class="remark">sizes only: add the file to run</span>
            </span>
          ))}
        <label class="button" title="Or drop files anywhere. They stay in this tab.">
          Add files
          <input type="file" multiple class="unseen" onChange={(event) => pick(event.currentTarget)} />
        </label>
      </div>
    </>
  );
}
