// The line of DML that reads a table just as the preview shows it.

import type { Dialect } from "../../engine/hopscotch.js";

export type CellType = Dialect["columns"][number]["type"];

/** It states the whole dialect, so a later version of the file is read alike, or else refused. */
export function readLine(path: string, { sep, dec, skip, header, naStrings }: Dialect, types: CellType[]): string {
  const isFrame = types.includes("string");
  const settings = [
    JSON.stringify(path),
    'format="csv"',
    `sep=${JSON.stringify(sep)}`,
    `dec="${dec}"`,
    `skip=${skip}`,
    `header=${header ? "TRUE" : "FALSE"}`,
    naStrings.length > 0 && `naStrings=${JSON.stringify(naStrings)}`,
    // In a frame, an empty field is missing anyway.
    isFrame ? `data_type="frame", schema="${types.join(",")}"` : 'data_type="matrix", default=NaN',
  ];
  return `${isFrame ? "F" : "X"} = read(${settings.filter(Boolean).join(", ")})`;
}
