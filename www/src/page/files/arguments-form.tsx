// A field for each `$` argument that the script takes, and all of them as one line.

import type { JSX } from "preact";
import type { FileOutline } from "../../engine/hopscotch.js";
import { parseArguments, withArgument } from "../arguments.js";

interface Props {
  args: string;
  /** `undefined` until the script has been compiled. */
  outline?: FileOutline[];
  onArgs: (args: string) => void;
}

export function ArgumentsForm({ args, outline, onArgs }: Props): JSX.Element {
  const given = new Map(Object.entries(parseArguments(args)));
  const taken = new Map(outline?.flatMap((file) => file.arguments).map((argument) => [argument.name, argument]));
  const unused = outline ? [...given.keys()].filter((name) => !taken.has(name)) : [];
  return (
    <div class="arguments">
      {Array.from(taken.values(), ({ name, default: otherwise }) => (
        <label key={name}>
          <code>${name}</code>
          <input
            spellcheck={false}
            placeholder={otherwise ?? "needed"}
            value={given.get(name) ?? ""}
            onInput={(event) => onArgs(withArgument(args, name, event.currentTarget.value))}
          />
        </label>
      ))}
      <input
        aria-label="Script arguments"
        title="All arguments as one line"
        placeholder="n=100 rate=0.5"
        spellcheck={false}
        value={args}
        onInput={(event) => onArgs(event.currentTarget.value)}
      />
      {unused.map((name) => (
        <p key={name} class="caution">
          The script has no <code>${name}</code>, so <code>{given.get(name)}</code> is not used.
        </p>
      ))}
    </div>
  );
}
