// Compiling as the user types, and running on request.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Compiled, Engine, FileOutline, Options, Outcome, Plan } from "../engine/hopscotch.js";
import { type Program, parseArguments } from "./workspace.js";

const TYPING_PAUSE_MS = 120;
/** The page shows the end of a longer output. The whole can be downloaded. */
const SHOWN_CHARACTERS = 200_000;

/** A new object whenever something in it has changed. */
export interface Inputs {
  script: string;
  options: Pick<Options, "args" | "files" | "disable">;
}

export type Data = NonNullable<Options["files"]>;

export function useInputs({ script, files, args, disabled }: Program, data: Data): Inputs {
  return useMemo(
    () => ({ script, options: { args: parseArguments(args), files: { ...files, ...data }, disable: disabled } }),
    [script, files, args, disabled, data],
  );
}

/** The latest answer to `ask`, which is called again after a pause whenever it is a new function. */
export function useAnswer<T>(
  ask: ((signal: AbortSignal) => Promise<T>) | undefined,
  notify: (message: string) => void,
  pauseMs = TYPING_PAUSE_MS,
): { answer?: T; isCurrent: boolean } {
  const [latest, setLatest] = useState<{ answer: T; ask: unknown }>();
  const hasAsked = useRef(false);
  useEffect(() => {
    const superseded = new AbortController();
    const start = (): void => {
      ask?.(superseded.signal).then(
        (answer) => superseded.signal.aborted || setLatest({ answer, ask }),
        (error: Error) => notify(error.message),
      );
    };
    const timer = setTimeout(start, hasAsked.current ? pauseMs : 0);
    hasAsked.current ||= ask !== undefined;
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  }, [ask, notify, pauseMs]);
  return { answer: latest?.answer, isCurrent: latest?.ask === ask };
}

export interface Compilation extends Omit<Compiled, "plan" | "ok"> {
  /** What the diagnostics and the outline are about. */
  inputs?: Inputs;
  outline: FileOutline[];
  /** Of the last text that compiled. */
  plan?: Plan;
  planInputs?: Inputs;
}

export function useCompilation(
  engine: Engine | undefined,
  inputs: Inputs,
  opening: number,
  notify: (message: string) => void,
): Compilation {
  const [calibrated, setCalibrated] = useState(false);
  const last = useRef<Compilation>({ diagnostics: [], outline: [] });
  const opened = useRef(opening);
  // Asked again after the calibration, which changes the estimates.
  const ask = useMemo(
    () =>
      engine &&
      (async (signal: AbortSignal): Promise<Compilation> => {
        const options = { ...inputs.options, signal };
        const [{ diagnostics, plan }, outline] = await Promise.all([
          engine.compile(inputs.script, options),
          engine.outline(inputs.script, options),
        ]);
        // Another workspace's plan is no stand-in for this one's.
        const earlier = opened.current === opening && last.current;
        if (!signal.aborted) opened.current = opening;
        return { ...earlier, inputs, diagnostics, outline, ...(plan && { plan, planInputs: inputs }) };
      }),
    [engine, inputs, opening, calibrated],
  );
  last.current = useAnswer(ask, notify).answer ?? last.current;
  // After the first plan, which should not wait for it.
  const hasPlan = last.current.plan !== undefined;
  useEffect(() => {
    if (hasPlan && !calibrated) engine?.calibrate().then(() => setCalibrated(true));
  }, [engine, hasPlan]);
  return last.current;
}

export interface Run {
  inputs: Inputs;
  /** It then follows another plan than the one that is shown. */
  keepVariables: boolean;
  startedAt: number;
  output: string;
  state: "running" | "finished" | "failed" | "stopped";
  outcome?: Outcome;
}

export interface Runner {
  run?: Run;
  start: (inputs: Inputs, keepVariables: boolean) => void;
  stop: () => void;
}

export function useRunner(engine: Engine | undefined, notify: (message: string) => void): Runner {
  const [run, setRun] = useState<Run>();
  const active = useRef<AbortController | undefined>(undefined);

  async function start(inputs: Inputs, keepVariables: boolean): Promise<void> {
    if (!engine || active.current) return;
    active.current = new AbortController();
    const [{ signal }, begun] = [active.current, { inputs, keepVariables, startedAt: performance.now() }];
    let output = "";
    const onOutput = (text: string): void => {
      output = (output + text).slice(-SHOWN_CHARACTERS);
      setRun({ ...begun, output, state: "running" });
    };
    onOutput("");
    try {
      const outcome = await engine.run(inputs.script, { ...inputs.options, keepVariables, signal, onOutput });
      setRun({ ...begun, output, outcome, state: outcome.ok ? "finished" : signal.aborted ? "stopped" : "failed" });
    } catch (error) {
      setRun({ ...begun, output, state: "failed" });
      notify((error as Error).message);
    }
    active.current = undefined;
  }

  return { run, start, stop: () => active.current?.abort() };
}
