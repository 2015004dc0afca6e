// What goes into a link besides the workspace: small data whole, large data as its sizes, and the profile.

import type { Plan, Profile } from "../../engine/hopscotch.js";
import { everyNode } from "../plan/walk.js";
import type { Workspace } from "../workspace.js";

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

export async function forLink(
  workspace: Workspace,
  data: Record<string, Blob>,
  withData: boolean,
  plan?: Plan,
  profile?: Profile,
): Promise<Workspace> {
  const [files, missing] = [{ ...workspace.files }, { ...workspace.missing }];
  for (const [name, file] of Object.entries(data)) {
    const text = withData || name.endsWith(".mtd") ? await smallText(file) : undefined;
    delete missing[name];
    if (text === undefined) missing[name] = metadataOf(name, plan, profile);
    else files[name] = text;
  }
  return { ...workspace, files, missing, profile: profile && shortened(profile) };
}
