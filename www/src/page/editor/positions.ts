import type { Text } from "@codemirror/state";
import type { Place, Position } from "../../engine/hopscotch.js";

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

export function positionOf(text: Text, offset: number): Position {
  const line = text.lineAt(offset);
  return { line: line.number, column: Array.from(line.text.slice(0, offset - line.from)).length + 1 };
}
