// The open project in the engine's terms: its inputs, their compilation, and its runs.

import { useMemo } from "preact/hooks";
import type { Engine, Outcome } from "../engine/hopscotch.js";
import { typedMetadata } from "./cluster/settings.js";
import { add } from "./files/changes.js";
import type { Notify } from "./notice.js";
import { type Contents, dataFile } from "./projects/contents.js";
import type { Project } from "./projects/project.js";
import {
  type Compilation,
  type Data,
  type Inputs,
  type Run,
  useCompilation,
  useInputs,
  useRunner,
} from "./use-engine.js";

export interface Session {
  data: Data;
  inputs: Inputs;
  compilation: Compilation;
  run?: Run;
  start: (keepVariables: boolean) => void;
  stop: () => void;
}

/** With metadata in place of each file of which only the sizes are known. */
function dataOf({ workspace: { missing, cluster, files }, data }: Contents): Data {
  const isHere = (path: string): boolean => Object.hasOwn(data, path) || Object.hasOwn(files, path);
  const sent = Object.entries(missing).map(([path, metadata]): [string, string] => [`${path}.mtd`, metadata]);
  const standIns = [...sent, ...Object.entries(typedMetadata(cluster))].filter(
    ([path]) => !isHere(path) && !isHere(path.replace(/\.mtd$/, "")),
  );
  return Object.fromEntries([...standIns, ...Object.entries(data).map(([path, { blob }]) => [path, blob])]);
}

export function useSession(engine: Engine | undefined, project: Project, notify: Notify): Session {
  const { contents } = project;
  const { workspace } = contents;
  const data = useMemo(
    () => dataOf(contents),
    [workspace.missing, workspace.cluster.sizes, workspace.files, contents.data],
  );
  // What a run writes does not count as a change, or each run would make its own results look outdated.
  const version = useMemo(() => ({}), [workspace.missing, workspace.cluster.sizes, project.dataVersion]);
  const inputs = useInputs(workspace, data, version);
  const compilation = useCompilation(engine, inputs, notify);

  async function keepWritten({ files, removed }: Outcome): Promise<void> {
    const written = Object.entries(files).map(([path, bytes]) => [path, dataFile(bytes, true)]);
    if (written.length > 0) await add(project, { texts: {}, data: Object.fromEntries(written) }, notify, removed);
  }
  const { run, start, stop } = useRunner(engine, inputs, keepWritten, notify);
  return {
    data,
    inputs,
    compilation,
    run,
    stop,
    start: (keepVariables) => start({ ...data, ...workspace.files }, keepVariables),
  };
}
