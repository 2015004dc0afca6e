// The top of a dropped table as the engine reads it. The user can correct that, and insert a line that reads it so.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Corrections, Dialect, Engine } from "../../engine/hopscotch.js";

const SHOWN = { rows: 4, columns: 30 };
const SEPARATORS: Record<string, string> = {
  ",": "comma",
  ";": "semicolon",
  "\t": "tab",
  "|": "bar",
  "::": "two colons",
  " ": "spaces",
};

type Type = Dialect["columns"][number]["type"];

function readLine(name: string, dialect: Dialect, types: Type[]): string {
  const { sep, dec, skip, header, naStrings, columns } = dialect;
  const isFrame = types.includes("string");
  const hasMissing = columns.some(({ missing }) => missing > 0);
  const settings = [
    JSON.stringify(name),
    'format="csv"',
    `sep=${JSON.stringify(sep)}`,
    (dec === "," || sep === ";" || dialect.thousands) && `dec="${dec}"`,
    skip > 0 && `skip=${skip}`,
    `header=${header ? "TRUE" : "FALSE"}`,
    !isFrame && naStrings.length > 0 && `naStrings=${JSON.stringify(naStrings)}`,
    !isFrame && hasMissing && "default=NaN",
    isFrame && `data_type="frame", schema="${types.join(",")}"`,
  ];
  return `${isFrame ? "F" : "X"} = read(${settings.filter(Boolean).join(", ")})`;
}

interface Props {
  engine: Engine;
  file: File;
  insert: (line: string) => void;
  onClose: () => void;
}

export function Preview({ engine, file, insert, onClose }: Props): JSX.Element {
  const [corrections, setCorrections] = useState<Corrections>({});
  const [chosenTypes, chooseTypes] = useState<Record<number, Type>>({});
  const [{ dialect, failure }, setFound] = useState<{ dialect?: Dialect; failure?: string }>({});
  useEffect(() => {
    let isWanted = true;
    engine.dialect(file, corrections).then(
      (found) => isWanted && setFound({ dialect: found }),
      (error: Error) => isWanted && setFound({ failure: error.message }),
    );
    return () => {
      isWanted = false;
    };
  }, [engine, file, corrections]);

  const types = dialect?.columns.map(({ type }, at) => chosenTypes[at] ?? type) ?? [];
  const line = dialect && readLine(file.name, dialect, types);
  const header = corrections.header ?? dialect?.header ?? false;
  return (
    <section class="preview" aria-label={`Preview of ${file.name}`}>
      <div class="bar">
        <strong>{file.name}</strong>
        <select
          aria-label="Separator"
          value={corrections.sep ?? dialect?.sep}
          onChange={(event) => {
            setCorrections({ ...corrections, sep: event.currentTarget.value });
            chooseTypes({});
          }}
        >
          {Object.entries(SEPARATORS).map(([separator, name]) => (
            <option key={name} value={separator}>
              {name}
            </option>
          ))}
        </select>
        <label>
          <input
            type="checkbox"
            checked={header}
            onChange={() => setCorrections({ ...corrections, header: !header })}
          />{" "}
          Header
        </label>
        <button
          type="button"
          class="primary end"
          disabled={!line}
          onClick={() => {
            if (line) insert(line);
            onClose();
          }}
        >
          Insert this line
        </button>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
      <div class="scroll">
        <pre class={failure && "failed"}>{line ?? failure}</pre>
        {dialect && (
          <Sample dialect={dialect} types={types} onType={(at, type) => chooseTypes({ ...chosenTypes, [at]: type })} />
        )}
      </div>
    </section>
  );
}

interface SampleProps {
  dialect: Dialect;
  types: Type[];
  onType: (column: number, type: Type) => void;
}

function Sample({ dialect, types, onType }: SampleProps): JSX.Element {
  const names = dialect.columns.slice(0, SHOWN.columns).map(({ name }, at) => name || `${at + 1}`);
  return (
    <table class="numbers">
      <thead>
        <tr>
          {names.map((name, at) => (
            <th key={`${at} ${name}`}>
              {name}{" "}
              <select
                aria-label={`Type of ${name}`}
                value={types[at]}
                onChange={(event) => onType(at, event.currentTarget.value as Type)}
              >
                <option value="double">number</option>
                <option value="boolean">true or false</option>
                <option value="string">text</option>
              </select>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {dialect.sample.slice(0, SHOWN.rows).map((row) => (
          <tr key={row}>
            {names.map((name, at) => (
              <td key={`${at} ${name}`}>{row[at]}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
