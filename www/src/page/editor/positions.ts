import type { Text } from "@codemirror/state";
import type { Place } from "../../engine/hopscotch.js";

export function rangeOf(text: Text, place: Place): { from: number; to: number } {
  // The compiler counts code points, and the editor UTF-16 units.
  const offset = (number: number, column: number): number => {
    const line = text.line(Math.max(1, Math.min(Math.floor(number), text.lines)));
    return (
      line.from +
      Array.from(line.text)
        .slice(0, Math.max(0, column - 1))
        .join("").length
    );
  };
  const from = offset(place.line, place.column);
  return { from, to: Math.max(from, offset(place.endLine, place.endColumn)) };
}

/** The name around a position, with its namespace. */
export function nameAt(
  text: Text,
  position: number,
): { name: string; from: number; to: number; line: number; isCall: boolean } | undefined {
  const line = text.lineAt(position);
  const names = line.text.matchAll(/[a-z][\w.]*(?:::\w+)?/gi);
  const found = names.find(
    ({ index, 0: name }) => line.from + index <= position && position <= line.from + index + name.length,
  );
  if (!found) return undefined;
  const [name, end] = [found[0], found.index + found[0].length];
  return {
    name,
    from: line.from + found.index,
    to: line.from + end,
    line: line.number,
    isCall: /^\s*\(/.test(line.text.slice(end)),
  };
}
