// Compiling as the user types, and running on request.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Diagnostic, Engine, Outcome, Plan } from "../engine/hopscotch.js";
import { parseArguments } from "./workspace.js";

const TYPING_PAUSE_MS = 120;
/** The page shows the end of a longer output. The whole can be downloaded. */
const SHOWN_CHARACTERS = 200_000;

export interface Inputs {
  script: string;
  args: string;
  files: Record<string, Blob>;
}

export interface Compilation {
  /** The text that the diagnostics are about. */
  script?: string;
  diagnostics: Diagnostic[];
  /** Of the last text that compiled. */
  plan?: Plan;
  planIsStale: boolean;
}

export function useCompilation(
  engine: Engine | undefined,
  { script, args, files }: Inputs,
  notify: (message: string) => void,
): Compilation {
  const [compilation, setCompilation] = useState<Compilation>({ diagnostics: [], planIsStale: false });
  // After the first plan, which should not wait for it.
  const [calibrated, setCalibrated] = useState(false);
  const hasPlan = compilation.plan !== undefined;
  useEffect(() => {
    if (hasPlan) engine?.calibrate().then(() => setCalibrated(true));
  }, [engine, hasPlan]);
  useEffect(() => {
    const superseded = new AbortController();
    const compile = async (engine: Engine): Promise<void> => {
      const { diagnostics, plan } = await engine.compile(script, {
        args: parseArguments(args),
        files,
        signal: superseded.signal,
      });
      if (superseded.signal.aborted) return;
      setCompilation((earlier) => ({ script, diagnostics, plan: plan ?? earlier.plan, planIsStale: !plan }));
    };
    const timer = setTimeout(
      () => engine && compile(engine).catch((error: Error) => notify(error.message)),
      TYPING_PAUSE_MS,
    );
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  }, [engine, calibrated, script, args, files, notify]);
  return compilation;
}

export interface Run {
  script: string;
  output: string;
  state: "running" | "finished" | "failed" | "stopped";
  outcome?: Outcome;
}

export interface Runner {
  run?: Run;
  start: (inputs: Inputs) => void;
  stop: () => void;
}

export function useRunner(engine: Engine | undefined, notify: (message: string) => void): Runner {
  const [run, setRun] = useState<Run>();
  const active = useRef<AbortController | undefined>(undefined);

  async function start({ script, args, files }: Inputs): Promise<void> {
    if (!engine || active.current) return;
    active.current = new AbortController();
    const { signal } = active.current;
    let output = "";
    const onOutput = (text: string): void => {
      output = (output + text).slice(-SHOWN_CHARACTERS);
      setRun({ script, output, state: "running" });
    };
    onOutput("");
    try {
      const outcome = await engine.run(script, { args: parseArguments(args), files, signal, onOutput });
      setRun({ script, output, outcome, state: outcome.ok ? "finished" : signal.aborted ? "stopped" : "failed" });
    } catch (error) {
      setRun({ script, output, state: "failed" });
      notify((error as Error).message);
    }
    active.current = undefined;
  }

  return { run, start, stop: () => active.current?.abort() };
}
