// Compiling as the user types, and running on request.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Compiled, Engine, FileOutline, Options, Outcome, Plan } from "../engine/hopscotch.js";
import { parseArguments } from "./arguments.js";
import { OutputLog } from "./output/log.js";
import type { Program } from "./workspace.js";

const TYPING_PAUSE_MS = 120;

/** A new object whenever something in it has changed. */
export interface Inputs {
  script: string;
  options: Pick<Options, "name" | "args" | "files" | "disable">;
}

export type Data = NonNullable<Options["files"]>;

export function inputsOf({ script, main, files, args, disabled }: Program, data: Data): Inputs {
  return {
    script,
    options: { name: main, args: parseArguments(args), files: { ...data, ...files }, disable: disabled },
  };
}

/** `data` is looked at anew only when `version` or the program changes. */
export function useInputs(program: Program, data: Data, version: unknown = data): Inputs {
  const { script, main, files, args, disabled } = program;
  return useMemo(() => inputsOf(program, data), [script, main, files, args, disabled, version]);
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

export interface Compilation extends Pick<Compiled, "diagnostics"> {
  /** What the diagnostics and the outline are about. */
  inputs?: Inputs;
  outline: FileOutline[];
  /** Of the last text that compiled. */
  plan?: Plan;
  planInputs?: Inputs;
}

const NOTHING_COMPILED: Compilation = { diagnostics: [], outline: [] };

/** What belongs to one script is never shown under another. */
const isOfScript = (earlier: Inputs | undefined, inputs: Inputs): boolean =>
  earlier?.options.name === inputs.options.name;

export function useCompilation(
  engine: Engine | undefined,
  inputs: Inputs,
  notify: (message: string) => void,
): Compilation {
  const last = useRef<Compilation>(NOTHING_COMPILED);
  const [calibrated, setCalibrated] = useState(false);
  // Asked again after the calibration, which changes the estimates.
  const ask = useMemo(
    () =>
      engine &&
      (async (signal: AbortSignal): Promise<Compilation> => {
        const options = { ...inputs.options, withOutline: true, signal };
        const { diagnostics, plan, outline = [] } = await engine.compile(inputs.script, options);
        const earlier = isOfScript(last.current.inputs, inputs) && last.current;
        return { ...earlier, inputs, diagnostics, outline, ...(plan && { plan, planInputs: inputs }) };
      }),
    [engine, inputs, calibrated],
  );
  last.current = useAnswer(ask, notify).answer ?? last.current;
  // After the first plan, which should not wait for it.
  const needsCalibration = last.current.plan?.calibrated === false;
  useEffect(() => {
    if (needsCalibration && !calibrated) engine?.calibrate().then(() => setCalibrated(true));
  }, [engine, needsCalibration]);
  return isOfScript(last.current.inputs, inputs) ? last.current : NOTHING_COMPILED;
}

export interface Run {
  inputs: Inputs;
  /** It then follows another plan than the one that is shown. */
  keepVariables: boolean;
  startedAt: number;
  output: OutputLog;
  state: "running" | "finished" | "failed" | "stopped";
  outcome?: Outcome;
}

export interface Runner {
  run?: Run;
  /** `data` has the files that earlier runs wrote, too. */
  start: (data: Data, keepVariables: boolean) => void;
  stop: () => void;
}

/** A run is stopped when another script takes this one's place. `onOutcome` still gets what it wrote. */
export function useRunner(
  engine: Engine | undefined,
  inputs: Inputs,
  onOutcome: (outcome: Outcome) => Promise<void>,
  notify: (message: string) => void,
): Runner {
  const [run, setRun] = useState<Run>();
  const active = useRef<AbortController | undefined>(undefined);
  const stop = (): void => active.current?.abort();
  useEffect(() => stop, [inputs.options.name]);

  async function start(data: Data, keepVariables: boolean): Promise<void> {
    if (!engine || active.current) return;
    active.current = new AbortController();
    const { signal } = active.current;
    const begun = { inputs, keepVariables, startedAt: performance.now(), output: new OutputLog() };
    setRun({ ...begun, state: "running" });
    try {
      const onOutput = (text: string): void => begun.output.append(text);
      const outcome = await engine.run(inputs.script, {
        ...inputs.options,
        files: data,
        keepVariables,
        signal,
        onOutput,
      });
      await onOutcome(outcome);
      setRun({ ...begun, outcome, state: outcome.ok ? "finished" : signal.aborted ? "stopped" : "failed" });
    } catch (error) {
      setRun({ ...begun, state: "failed" });
      notify((error as Error).message);
    }
    active.current = undefined;
  }

  return { run: isOfScript(run?.inputs, inputs) ? run : undefined, start, stop };
}
