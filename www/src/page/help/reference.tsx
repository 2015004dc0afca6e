// The primitives and the library's functions, found by their name or by what they do.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Definition, Engine } from "../../engine/hopscotch.js";
import { counted, KEYBOARD_SCROLLING, Prose } from "../format.js";
import { Example } from "./example.js";
import { exampleFor } from "./function-examples.js";

/** Lower is better, and `undefined` is no match. */
function rank({ name, doc, parameters }: Definition, words: string[]): number | undefined {
  const summary = `${name} ${doc}`;
  const places = [name, summary, `${summary} ${parameters.map((parameter) => parameter.doc).join(" ")}`];
  if (name.toLowerCase() === words.join("")) return -1;
  const first = places.findIndex((text) => words.every((word) => text.toLowerCase().includes(word)));
  if (first < 0) return undefined;
  // A function that is about something says so early.
  const earliest = places[first]?.toLowerCase().indexOf(words[0] ?? "") ?? 0;
  return first + earliest / (earliest + 1);
}

function search(all: Definition[], query: string): Definition[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const ranked = all.map((definition) => ({ definition, rank: rank(definition, words) }));
  const found = ranked.filter(({ rank }) => rank !== undefined);
  found.sort((a, b) => Number(a.rank) - Number(b.rank) || a.definition.name.localeCompare(b.definition.name));
  return found.map(({ definition }) => definition);
}

function Entry({ engine, definition }: { engine: Engine; definition: Definition }): JSX.Element {
  const { name, signature, doc, parameters, place } = definition;
  const script = exampleFor(name) ?? exampleFor(signature.slice(0, signature.indexOf("(")));
  return (
    <article class="scroll" {...KEYBOARD_SCROLLING}>
      <h3>
        {name} <span class="remark">{place ? "from Apache SystemDS's library" : "built in"}</span>
      </h3>
      <p>
        <Prose text={doc} />
      </p>
      <pre>{signature}</pre>
      {parameters.some((parameter) => parameter.doc) && (
        <table aria-label="Parameters">
          <tbody>
            {parameters.map((parameter) => (
              <tr key={parameter.name}>
                <td>
                  <code>{parameter.declaration}</code>
                </td>
                <td>{parameter.doc}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {script && <h3>Example</h3>}
      {script && <Example engine={engine} script={script} />}
    </article>
  );
}

export function Reference({ engine }: { engine: Engine }): JSX.Element {
  const [all, setAll] = useState<Definition[]>([]);
  const [query, setQuery] = useState("");
  const [chosen, choose] = useState<Definition>();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => void engine.builtInFunctions().then(setAll), [engine]);
  useLayoutEffect(() => field.current?.focus(), []);

  const found = search(all, query);
  const shown = chosen && found.includes(chosen) ? chosen : found[0];
  return (
    <>
      <input
        ref={field}
        type="search"
        aria-label="Search the functions"
        placeholder={`Search ${counted(all.length, "function")}: logistic, sort, missing…`}
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <div class="split">
        <ul class="scroll found" aria-label="Functions found" {...KEYBOARD_SCROLLING}>
          {found.map((definition) => (
            <li key={definition.name}>
              <button
                type="button"
                class="entry"
                aria-pressed={definition === shown}
                onClick={() => choose(definition)}
              >
                <code>{definition.name}</code>
              </button>
            </li>
          ))}
        </ul>
        {shown ? (
          <Entry key={shown.name} engine={engine} definition={shown} />
        ) : (
          <p class="empty">{all.length > 0 ? "No function matches. Try one word." : "Loading…"}</p>
        )}
      </div>
    </>
  );
}
