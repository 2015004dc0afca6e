// A workbook becomes a CSV file for each sheet, since that is what a script can read, here and on a cluster.

import { zipSync } from "fflate";
import Papa from "papaparse";
import readWorkbook from "read-excel-file/universal";
import type { Dropped } from "../projects/dropped.js";
import { unzipped } from "../sharing/archive.js";

/** A date has no time zone in a workbook. The library gives it as UTC. */
function spelled(cell: unknown): string {
  if (typeof cell === "boolean") return cell ? "TRUE" : "FALSE";
  if (!(cell instanceof Date)) return String(cell ?? "");
  const toTheSecond = new Date(Math.round(cell.getTime() / 1000) * 1000);
  return toTheSecond.toISOString().replace(".000Z", "").replace("T00:00:00", "");
}

export async function sheetsAsCsv(path: string, workbook: Blob): Promise<Dropped> {
  // The library would inflate a large sheet in a worker made from text, which the page's security policy forbids.
  const inflated = new Blob([zipSync(await unzipped(workbook), { level: 0 })]);
  const sheets = (await readWorkbook(inflated)).filter(({ data }) => data.length > 0);
  if (sheets.length === 0) throw new Error("its sheets are empty");
  const stem = path.slice(0, -".xlsx".length);
  return sheets.map(({ sheet, data }) => [
    sheets.length === 1 ? `${stem}.csv` : `${stem}-${sheet}.csv`,
    new Blob([Papa.unparse(data.map((row) => row.map(spelled)))]),
  ]);
}
