// A script's arguments as they are typed: `n=10 name="a b"`, or values alone for `$1`, `$2`...

const NAME = String.raw`\$?\w+\s*=`;
/** A comma or a semicolon parts two arguments where a space or a name follows it. Anywhere else it is part of a value. */
const SEPARATOR = String.raw`[,;](?=\s|$|${NAME})`;
const QUOTED = String.raw`"((?:\\.|[^"\\])*)"|'([^']*)'`;
const BARE = String.raw`(\S+?)(?=\s|$|${SEPARATOR})`;
/** In `a= b=2`, the first has no value. */
const ARGUMENT = new RegExp(
  String.raw`(?:\$?(\w+)\s*=(?:(?=\s+${NAME}|\s*$)|\s*(?:${QUOTED}|${BARE}))|${QUOTED}|${BARE})(?:${SEPARATOR})?`,
  "g",
);
const FLAGS_OF_THE_COMMAND_LINE = /^\s*-(?:nv)?args\s/;

export function parseArguments(text: string): Record<string, string> {
  let position = 0;
  const found = text.replace(FLAGS_OF_THE_COMMAND_LINE, "").matchAll(ARGUMENT);
  const entries = Array.from(found, ([, name, ...spellings]) => [
    name ?? String(++position),
    spellings.find((spelling) => spelling !== undefined) ?? "",
  ]);
  return Object.fromEntries(entries);
}

function quoted(value: string): string {
  if (/^[^\s"',;=]+$/.test(value)) return value;
  return value.includes("'") ? `"${value.replace(/\\?"/g, '\\"')}"` : `'${value}'`;
}

/** An empty value takes the argument away. */
export function withArgument(text: string, name: string, value: string): string {
  const { [name]: _, ...others } = parseArguments(text);
  const all = value === "" ? others : { ...parseArguments(text), [name]: value };
  return Object.entries(all)
    .map(([name, value]) => `${name}=${quoted(value)}`)
    .join(" ");
}
