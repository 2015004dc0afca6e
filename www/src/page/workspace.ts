// What the user is working on, apart from data. A link, a project and a zip each hold one.
// All three may be a stranger's input, so whatever has the wrong form is replaced by its default.

import * as v from "valibot";

const or = <S extends v.GenericSchema>(schema: S, otherwise: v.InferOutput<S>) => v.fallback(schema, () => otherwise);
const texts = or(v.array(v.string()), []);
const textsByName = or(v.record(v.string(), v.string()), {});
const maybe = <S extends v.GenericSchema>(schema: S) => v.fallback(v.optional(schema), undefined);

const count = v.pipe(v.number(), v.finite(), v.minValue(0));
const place = { file: v.string(), line: count, column: count, endLine: count, endColumn: count };
const places = v.array(v.object(place));
const reason = { what: v.string(), why: v.string() };

const PROFILE = v.object({
  seconds: count,
  threads: v.pipe(count, v.integer(), v.maxValue(64)),
  operators: v.array(
    v.object({
      ...place,
      name: v.string(),
      trace: places,
      count,
      seconds: count,
      fastestSeconds: count,
      shape: v.string(),
      bytes: count,
      recompiledEstimate: v.optional(count),
    }),
  ),
  parfors: v.array(
    v.object({
      ...place,
      runs: count,
      iterations: count,
      workers: count,
      choices: v.array(
        v.object({ topic: v.picklist(["workers", "threads", "partitioner", "result", "layout"]), ...reason }),
      ),
    }),
  ),
  timeline: v.pipe(
    v.array(
      v.object({
        kind: v.picklist(["main", "task", "iterations", "stall"]),
        label: v.string(),
        worker: count,
        start: count,
        end: count,
        place: v.object(place),
      }),
    ),
    v.maxLength(5000),
  ),
  timelineIsCut: v.boolean(),
  recompilations: v.pipe(
    v.array(
      v.object({
        ...place,
        kind: v.picklist(["block", "condition", "loop", "function"]),
        signature: v.string(),
        seconds: count,
        ir: v.string(),
        instructions: v.string(),
        decisions: v.array(
          v.object({
            pass: v.string(),
            function: v.string(),
            place: v.object(place),
            step: count,
            applied: v.boolean(),
            ...reason,
          }),
        ),
      }),
    ),
    v.maxLength(100),
  ),
  recompilationCount: count,
  recompilationSeconds: count,
});

const VIEW = v.object({
  /** One of `views/index.ts`. */
  tab: or(v.string(), "plan"),
  /** A second one, which stands beside it. */
  beside: maybe(v.string()),
  /** The file in the editor, unless it is the script that runs. */
  file: maybe(v.string()),
  /** The function whose plan is shown. */
  function: or(v.string(), "main"),
  /** The selected operator, the folded blocks and the selected step, as `plan/keys.ts` names them. */
  selected: maybe(v.string()),
  collapsed: texts,
  step: maybe(v.string()),
  /** For each tab that has several, the way in which it shows things. */
  modes: textsByName,
  variable: maybe(v.string()),
});

export const MAX_DIMENSION = 2 ** 31 - 1;

const gib = v.pipe(count, v.minValue(0.5), v.maxValue(1e5));
const whole = v.pipe(count, v.integer(), v.minValue(1), v.maxValue(MAX_DIMENSION));
const size = v.object({
  rows: maybe(whole),
  cols: maybe(whole),
  /** Of the cells that are not zero. */
  percent: maybe(v.pipe(count, v.maxValue(100))),
  isFrame: or(v.boolean(), false),
});

const CLUSTER = v.object({
  driverGib: or(gib, 8),
  executors: or(whole, 4),
  executorGib: or(gib, 16),
  cores: or(whole, 8),
  /** For each file, the size to plan for. */
  sizes: or(v.record(v.string(), size), {}),
});

/** All that a plan depends on, apart from data. */
const program = {
  /** The script that runs, and its path. */
  script: v.string("it holds no script"),
  main: or(v.pipe(v.string(), v.nonEmpty()), "main.dml"),
  /** Further scripts, and data small enough to edit. */
  files: textsByName,
  /** As typed: `n=10 name="a b"`. */
  args: or(v.string(), ""),
  disabled: texts,
};

const WORKSPACE = v.object({
  /** Until the user gives one, the script's first line stands in for it. */
  name: or(v.string(), ""),
  ...program,
  view: or(VIEW, v.parse(VIEW, {})),
  pinned: maybe(v.object({ ...program, label: or(v.string(), "Pinned") })),
  cluster: or(CLUSTER, v.parse(CLUSTER, {})),
  /** For each data file that a link left out, the metadata that stands in for it. */
  missing: textsByName,
  /** The sender's, for exactly this program. */
  profile: maybe(PROFILE),
});

export type View = v.InferOutput<typeof VIEW>;
export type ClusterSettings = v.InferOutput<typeof CLUSTER>;
export type Workspace = v.InferOutput<typeof WORKSPACE>;
export type Program = Pick<Workspace, keyof typeof program>;

export const PROGRAM_PARTS = Object.keys(program) as (keyof Program)[];

export function sanitize(stored: unknown): Workspace {
  return v.parse(WORKSPACE, stored);
}

export function workspaceOf(script: string, view: Partial<View> = {}): Workspace {
  return sanitize({ script, view });
}

export function titleOf({ name, script }: Workspace): string {
  const firstLine = /^[#\s=*-]*(.{0,60})/.exec(script)?.[1];
  return name || firstLine?.replace(/\.$/, "") || "Untitled";
}

/** Every editable file by its path, the script that runs among them. */
export function textsOf({ script, main, files }: Program): Record<string, string> {
  return { ...files, [main]: script };
}

/** The reverse of `textsOf`. */
export function programOf(texts: Record<string, string>, main: string): Pick<Program, "script" | "main" | "files"> {
  const { [main]: script = "", ...files } = texts;
  return { script, main, files };
}

export const isScript = (path: string): boolean => /\.dml$/i.test(path);
