// The top of a dropped table, with a guess at how to read it that the user can correct.

import Papa from "papaparse";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

const SAMPLE_BYTES = 64_000;
const SAMPLE_ROWS = 200;
const SHOWN = { rows: 4, columns: 30 };
const SEPARATORS: Record<string, string> = { ",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space" };

type Type = "double" | "string";

interface Corrections {
  separator?: string;
  header?: boolean;
  types: Record<number, Type>;
}

const isNumber = (cell: unknown): boolean =>
  typeof cell === "number" || cell === null || /^\s*(NaN|-?Infinity)?\s*$/.test(String(cell));

function guess(text: string, corrections: Corrections) {
  const { data, meta } = Papa.parse<unknown[]>(text, {
    delimiter: corrections.separator,
    delimitersToGuess: Object.keys(SEPARATORS).slice(0, -1),
    dynamicTyping: true,
    skipEmptyLines: "greedy",
    preview: SAMPLE_ROWS,
  });
  const [first = [], ...others] = data;
  const header = corrections.header ?? (others.length > 0 && !first.some((cell) => typeof cell === "number"));
  const rows = header ? others : data;
  const types = first.map(
    (_, at): Type => corrections.types[at] ?? (rows.every((row) => isNumber(row[at] ?? null)) ? "double" : "string"),
  );
  return {
    separator: meta.delimiter,
    header,
    names: first.map((cell, at) => (header ? String(cell ?? "") : `${at + 1}`)),
    rows,
    types,
  };
}

function readLine(name: string, { separator, header, types }: ReturnType<typeof guess>): string {
  const isFrame = types.includes("string");
  const settings = [
    JSON.stringify(name),
    'format="csv"',
    separator !== "," && `sep=${JSON.stringify(separator)}`,
    `header=${header ? "TRUE" : "FALSE"}`,
    isFrame && `data_type="frame", schema="${types.join(",")}"`,
  ];
  return `${isFrame ? "F" : "X"} = read(${settings.filter(Boolean).join(", ")})`;
}

export function Preview({
  file,
  insert,
  onClose,
}: {
  file: File;
  insert: (line: string) => void;
  onClose: () => void;
}): JSX.Element {
  const [text, setText] = useState("");
  const [corrections, setCorrections] = useState<Corrections>({ types: {} });
  const correct = (changes: Partial<Corrections>): void => setCorrections({ ...corrections, ...changes });
  useEffect(() => {
    const wholeLines = (sample: string): string =>
      file.size > SAMPLE_BYTES ? sample.slice(0, sample.lastIndexOf("\n")) : sample;
    file.slice(0, SAMPLE_BYTES).text().then(wholeLines).then(setText);
  }, [file]);
  const table = guess(text, corrections);
  const line = readLine(file.name, table);
  return (
    <section class="preview" aria-label={`Preview of ${file.name}`}>
      <div class="bar">
        <strong>{file.name}</strong>
        <select
          aria-label="Separator"
          value={table.separator}
          onChange={(event) => correct({ separator: event.currentTarget.value, types: {} })}
        >
          {Object.entries(SEPARATORS).map(([separator, name]) => (
            <option key={name} value={separator}>
              {name}
            </option>
          ))}
        </select>
        <label>
          <input type="checkbox" checked={table.header} onChange={() => correct({ header: !table.header })} /> Header
        </label>
        <button
          type="button"
          class="primary end"
          onClick={() => {
            insert(line);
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
        <pre>{line}</pre>
        <table class="numbers">
          <thead>
            <tr>
              {table.names.slice(0, SHOWN.columns).map((name, at) => (
                <th key={`${at} ${name}`}>
                  {name}{" "}
                  <select
                    aria-label={`Type of ${name}`}
                    value={table.types[at]}
                    onChange={(event) =>
                      correct({ types: { ...corrections.types, [at]: event.currentTarget.value as Type } })
                    }
                  >
                    <option value="double">number</option>
                    <option value="string">text</option>
                  </select>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.rows.slice(0, SHOWN.rows).map((row) => (
              <tr key={row}>
                {row.slice(0, SHOWN.columns).map((cell, at) => (
                  <td key={table.names[at]}>{String(cell ?? "")}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
