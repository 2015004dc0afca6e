// A table as the engine reads it. The user can correct that, and insert a line that reads it so.

import type { JSX } from "preact";
import { useCallback, useState } from "preact/hooks";
import type { Corrections, Dialect, Engine } from "../../engine/hopscotch.js";
import { KEYBOARD_SCROLLING, Prose } from "../format.js";
import { useAnswer } from "../use-engine.js";
import { type CellType, readLine } from "./read-line.js";
import { Sample } from "./sample.js";

const SEPARATORS: Record<string, string> = {
  ",": "comma",
  ";": "semicolon",
  "\t": "tab",
  "|": "bar",
  "::": "two colons",
  " ": "spaces",
};

const ignore = (): void => {};

interface FormProps {
  /** What was found, under the corrections. */
  shown: Corrections;
  correct: (changes: Corrections) => void;
}

function DialectForm({
  shown: { sep = ",", dec = ".", skip = 0, header = false, naStrings = [] },
  correct,
}: FormProps): JSX.Element {
  // As typed, since an answer of the engine must not rewrite a field that is being filled in.
  const [typed, setTyped] = useState<{ skip?: string; marks?: string }>({});
  const chooseSeparator = (menu: HTMLSelectElement): void => {
    const chosen = menu.value || prompt("What stands between two fields?");
    menu.value = sep;
    if (chosen) correct({ sep: chosen });
  };
  const marksIn = (text: string): string[] =>
    text
      .split(",")
      .map((mark) => mark.trim())
      .filter(Boolean);
  function typeSkip(text: string): void {
    setTyped({ ...typed, skip: text });
    correct({ skip: Number(text) });
  }
  function typeMarks(text: string): void {
    setTyped({ ...typed, marks: text });
    correct({ naStrings: marksIn(text) });
  }
  return (
    <div class="bar dialect">
      <label>
        Separator
        <select value={sep} onChange={(event) => chooseSeparator(event.currentTarget)}>
          {Object.entries({ [sep]: sep, ...SEPARATORS, "": "another…" }).map(([separator, name]) => (
            <option key={separator} value={separator}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <label>
        Decimal mark
        <select value={dec} onChange={(event) => correct({ dec: event.currentTarget.value as Dialect["dec"] })}>
          <option value=".">point</option>
          <option value=",">comma</option>
        </select>
      </label>
      <label>
        Lines to skip
        <input
          type="number"
          min={0}
          value={typed.skip ?? skip}
          onInput={(event) => typeSkip(event.currentTarget.value)}
        />
      </label>
      <label>
        <input type="checkbox" checked={header} onChange={() => correct({ header: !header })} /> Header
      </label>
      <label title="What stands for a missing value, with commas between several">
        Missing
        <input
          placeholder="NA, -"
          value={typed.marks ?? naStrings.join(", ")}
          onInput={(event) => typeMarks(event.currentTarget.value)}
        />
      </label>
    </div>
  );
}

interface Props {
  engine: Engine;
  path: string;
  blob: Blob;
  /** The script that the line goes into. */
  target: string;
  insert: (line: string) => void;
  onClose: () => void;
}

export function Preview({ engine, path, blob, target, insert, onClose }: Props): JSX.Element {
  const [corrections, setCorrections] = useState<Corrections>({});
  const [chosenTypes, chooseTypes] = useState<Record<number, CellType>>({});
  const examine = useCallback(
    (): Promise<{ dialect?: Dialect; failure?: string }> =>
      engine.dialect(blob, corrections).then(
        (dialect) => ({ dialect }),
        (error: Error) => ({ failure: error.message }),
      ),
    [engine, blob, corrections],
  );
  const { answer: { dialect, failure } = {}, isCurrent } = useAnswer(examine, ignore, 0);

  const types = dialect?.columns.map(({ type }, at) => chosenTypes[at] ?? type) ?? [];
  const line = dialect && readLine(path, { ...dialect, naStrings: corrections.naStrings ?? dialect.naStrings }, types);
  function correct(changes: Corrections): void {
    setCorrections({ ...corrections, ...changes });
    if ("sep" in changes) chooseTypes({});
  }
  function insertAndClose(): void {
    if (line) insert(line);
    onClose();
  }

  return (
    <section class="preview" aria-label={`Preview of ${path}`}>
      <div class="bar">
        <h2>{path}</h2>
        <span class="remark">{dialect?.encoding}</span>
        <button
          type="button"
          class="primary end"
          title={`Into ${target}`}
          disabled={!line || !isCurrent}
          onClick={insertAndClose}
        >
          Insert this line
        </button>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
      <DialectForm shown={{ ...dialect, ...corrections }} correct={correct} />
      <div class="scroll" {...KEYBOARD_SCROLLING}>
        {failure ? (
          <p class="failed">
            <Prose text={failure} />
          </p>
        ) : (
          <pre>{line ?? "Looking at the file…"}</pre>
        )}
        {dialect && (
          <Sample dialect={dialect} types={types} onType={(at, type) => chooseTypes({ ...chosenTypes, [at]: type })} />
        )}
      </div>
    </section>
  );
}
