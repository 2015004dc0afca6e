// What goes into a link besides the workspace: the data that the user ticks, the sizes of the rest, and the profile.

import type { Plan, Profile } from "../../engine/hopscotch.js";
import { everyNode } from "../plan/walk.js";
import type { Contents } from "../projects/contents.js";
import { textsOf, type Workspace } from "../workspace.js";

export const MAX_DATA_BYTES = 32_000;
const MAX_OPERATORS = 200;
const MAX_EVENTS = 400;
const MAX_RECOMPILATIONS = 8;

async function smallText(file: Blob): Promise<string | undefined> {
  if (file.size > MAX_DATA_BYTES) return undefined;
  // A browser's decoder replaces what is not text, which would change a binary file.
  const text = await file.text();
  return text.includes("\ufffd") ? undefined : text;
}

/** As the plan or the run found it. */
function metadataOf(name: string, plan?: Plan, profile?: Profile): string {
  const reads =
    plan?.functions.flatMap(({ blocks }) => everyNode(blocks)).filter(({ label }) => label === "read") ?? [];
  const read = reads.find((node) => node.arguments[0]?.constant?.replace(/^"(\.\/)?/, '"') === JSON.stringify(name));
  const measured = profile?.operators.find(
    ({ name, file, line }) => name === "read" && file === read?.place.file && line === read.place.line,
  );
  const [, rows, cols] = /(\d+) x (\d+)/.exec(`${read?.shape} ${measured?.shape}`) ?? [];
  const data_type = read?.shape.includes("frame") ? "frame" : "matrix";
  return JSON.stringify(rows ? { data_type, rows: Number(rows), cols: Number(cols), nnz: read?.nonzeros } : {});
}

function shortened(profile: Profile): Profile {
  return {
    ...profile,
    operators: profile.operators.slice(0, MAX_OPERATORS),
    timeline: profile.timeline.slice(0, MAX_EVENTS),
    timelineIsCut: profile.timelineIsCut || profile.timeline.length > MAX_EVENTS,
    recompilations: profile.recompilations.slice(0, MAX_RECOMPILATIONS),
  };
}

function isNamedIn(workspace: Workspace, path: string): boolean {
  return [...Object.values(textsOf(workspace)), workspace.args].some((text) => text.includes(path));
}

/** The plan may rest on these `.mtd` files, so they start out ticked. */
export function metadataInUse({ workspace, data }: Contents): string[] {
  const isInUse = (path: string): boolean =>
    path.endsWith(".mtd") && isNamedIn(workspace, path.slice(0, -".mtd".length));
  return Object.keys(data).filter((path) => isInUse(path) && !data[path]?.isWritten);
}

/** `ticked` are the paths of the data files that are to travel whole. */
export async function forLink(
  { workspace, data }: Contents,
  ticked: string[],
  plan?: Plan,
  profile?: Profile,
): Promise<Workspace> {
  const files = new Map(Object.entries(workspace.files));
  const missing = new Map(Object.entries(workspace.missing));
  for (const [path, { blob, isWritten }] of Object.entries(data)) {
    const text = ticked.includes(path) ? await smallText(blob) : undefined;
    missing.delete(path);
    if (text !== undefined) files.set(path, text);
    // The name of a file that no script uses is nobody's business.
    else if (!isWritten && isNamedIn(workspace, path)) missing.set(path, metadataOf(path, plan, profile));
  }
  return {
    ...workspace,
    files: Object.fromEntries(files),
    missing: Object.fromEntries(missing),
    profile: profile && shortened(profile),
  };
}
