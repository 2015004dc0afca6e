// The JavaScript interface. Fields may be added; none changes its meaning.

export interface EngineOptions {
  /** How many threads run a script. Every core by default, and one on a page that is not cross-origin isolated. */
  threads?: number;
  /** What `externalFunction ... implemented in (classname="name")` may call, by name. */
  externals?: Record<string, External>;
}

export interface Engine {
  readonly threads: number;
  /** Works during a run too, if there are threads. */
  compile(source: string, options?: Options): Promise<Compiled>;
  /** Runs wait for each other. An error in the script resolves with `ok: false`, and so does an abort. */
  run(source: string, options?: Options): Promise<Outcome>;
  /** Measures this machine, giving way to any run. Later plans' estimates rest on that. It never changes a plan. */
  calibrate(): Promise<void>;
  /** The files that run the script on SystemDS and Spark, with warnings of what would differ there. */
  export(source: string, options?: Options): Promise<Exported>;
  /** For an editor: the functions and variables of each script file, even where there are errors. */
  outline(source: string, options?: Options): Promise<FileOutline[]>;
  /** How a table is written, as `read` works it out. It rejects with the cause where the file is no table. */
  dialect(file: Content, corrections?: Corrections): Promise<Dialect>;
  /** A file's text, whatever its encoding. It rejects where the file is not text. */
  decode(file: Content): Promise<string>;
  /** The primitives, and the library's functions that need no `source`. */
  builtInFunctions(): Promise<Definition[]>;
  /** The text of a library file that a place names. */
  libraryText(file: string): Promise<string | null>;
  /** Ends the workers. A later call starts new ones. */
  close(): void;
}

export type Content = string | Uint8Array | ArrayBuffer | Blob;

/** Where several readings fit, this is the likeliest. */
export interface Dialect {
  encoding: string;
  /** One space also stands for runs of them. */
  sep: string;
  dec: "." | ",";
  thousands: string | null;
  /** The lines above the header, or above the data. */
  skip: number;
  header: boolean;
  /** The marks for missing values that occur in columns of numbers. */
  naStrings: string[];
  rows: number;
  /** A name may be empty. In a file of more than 8 MiB, the first rows alone give `type` and `missing`. */
  columns: { name: string; type: "double" | "boolean" | "string"; missing: number }[];
  /** The first 100 rows of data, with their fields as they are written. */
  sample: string[][];
}

/** These overrule what would be found, as the arguments of `read` with the same names do. */
export type Corrections = Partial<Pick<Dialect, "sep" | "dec" | "skip" | "header" | "naStrings">>;

export interface Options {
  /** The values of `$name` and `$1`, typed by their text. */
  args?: Record<string, string | number | boolean>;
  /** What `read` and `source` see. A `Blob` is loaded once however often it is passed. The script is `main.dml`. */
  files?: Record<string, Content>;
  /** Optimizer passes to turn off, or `["all"]`. */
  disable?: string[];
  /** Fixes the numbers that `rand` and `sample` draw where the script gives no seed. */
  seed?: number;
  /** Gives the plan as it is after this one of its `steps`. */
  untilStep?: number;
  /** For a plan that resembles SystemDS's, with a `forecast`, and for `export`. A run ignores it. */
  cluster?: Cluster;
  /** Adds each function's instructions to the plan. */
  withInstructions?: boolean;
  /** Keeps the main program's variables for the outcome, so none of them is optimized away. */
  keepVariables?: boolean;
  signal?: AbortSignal;
  /** Gets the output piece by piece, as it is printed. */
  onOutput?: (text: string) => void;
}

export interface Compiled {
  ok: boolean;
  diagnostics: Diagnostic[];
  /** `null` if there are errors. */
  plan: Plan | null;
}

export interface Outcome {
  ok: boolean;
  diagnostics: Diagnostic[];
  stdout: string;
  /** The files that the script wrote. */
  files: Record<string, Uint8Array<ArrayBuffer>>;
  profile: Profile;
  /** Under `keepVariables`, those that are set at the end. */
  variables: Variable[];
  /** The engine's memory, which never shrinks: the most that it has needed since its workers started. */
  memoryBytes: number;
}

export interface Variable {
  name: string;
  shape: string;
  /** A scalar is given as it prints, and a list not at all. */
  value?: string | MatrixValue | FrameValue;
  /** Only its top left is given: 2²² cells of a matrix, or 2¹⁸ of a frame. */
  isCut: boolean;
}

export interface FileOutline {
  file: string;
  /** Its own, and those that it can call through `source`. */
  functions: Definition[];
  assignments: Assignment[];
}

export interface Definition {
  name: string;
  signature: string;
  doc: string;
  /** `null` for a primitive. */
  place: Place | null;
}

export interface Assignment {
  name: string;
  place: Place;
  /** Empty if nothing is known. */
  shape: string;
  /** The first and last line of the function that it is in. */
  scope: [number, number] | null;
}

/** Lines and columns count from 1, and columns count code points. The end is just past the last one. */
export interface Place {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export interface Diagnostic extends Place {
  /** A note says what was found out, where nothing is wrong. */
  severity: "error" | "warning" | "note";
  message: string;
  hint?: string;
  /** Remarks on this place and on others that take part. */
  labels: (Place & { message: string })[];
  /** The calls that led here, innermost first. */
  trace: Place[];
}

export interface Plan {
  /** The main program first. */
  functions: PlanFunction[];
  calls: Call[];
  /** First one for each function, in their order, then the tasks and parfors. */
  regions: Region[];
  stalls: Stall[];
  /** Costly `for` loops that could be `parfor` loops. */
  hints: { place: Place; message: string }[];
  decisions: Decision[];
  /** The program as resolved, then each run of a pass that changed it. */
  steps: Step[];
  /** Every pass and rule, in order. `within` is the pass whose steps hold its changes. */
  passes: { name: string; doc: string; enabled: boolean; within: string }[];
  /** Whether the estimates rest on measurements of this machine, and for how many threads they are. */
  calibrated: boolean;
  threads: number;
  /** Where the options name a cluster. */
  forecast?: Forecast;
}

/** By default, a driver of 8 GiB and four executors of 16 GiB, with eight cores each. */
export interface Cluster {
  driverBytes?: number;
  driverCores?: number;
  executors?: number;
  executorBytes?: number;
  executorCores?: number;
}

/** What SystemDS would probably do on that cluster. Functions, blocks and nodes are given by their position in the plan. */
export interface Forecast {
  cluster: Required<Cluster>;
  /** What one operator may take in the driver. */
  budgetBytes: number;
  /** Each operator on a matrix or a frame. */
  placements: Placement[];
  parfors: ParforForecast[];
  /** `name` is the variable, or else the file. `place` is the read, or the loop. */
  checkpoints: { name: string; place: Place; bytes: number; isRemoved: boolean; why: string }[];
}

export interface Placement {
  function: number;
  block: number;
  node: number;
  label: string;
  place: Place;
  /** `unknown` where SystemDS decides during the run. */
  location: "local" | "distributed" | "unknown";
  /** Its inputs, its result and its working space. */
  bytes: number | null;
  /** It can only run in the driver, and does not fit there. */
  isTooLarge: boolean;
  why: string;
}

export interface ParforForecast {
  function: number;
  block: number;
  place: Place;
  isRemote: boolean;
  why: string;
  /** The functions that go to the executors with a remote one. */
  ships: string[];
  /** All that one iteration computes, and the room that it has. */
  intermediateBytes: number;
  roomBytes: number;
  /** `null` where that depends on unknown sizes. */
  spills: boolean | null;
}

export interface Exported {
  ok: boolean;
  diagnostics: Diagnostic[];
  /** The scripts without `task` markers, `.mtd` files and `submit.sh`. */
  files: Record<string, string>;
  /** Those of the given files that the script reads. */
  data: NonNullable<Options["files"]>;
}

/** A call site. Functions are given by their position in the plan. */
export interface Call {
  caller: number;
  /** `null` for an `eval`. */
  callee: number | null;
  block: number;
  node: number;
  place: Place;
}

/** Code that may run beside other code. Regions are given by their position in the plan. */
export interface Region {
  /** A `caller` stands in for whoever called its function. */
  kind: "main" | "caller" | "task" | "parfor";
  name: string;
  function: number;
  place: Place;
  localParent: number | null;
  localChildren: number[];
  /** Through calls too. */
  parents: number[];
  children: number[];
  isLeaf: boolean;
  /** The regions that may be executing its statements, themselves or through those that they started. */
  executing: number[];
  executingTransitively: number[];
}

/** A place that may have to wait for a task. */
export interface Stall {
  function: number;
  /** `null` on return. */
  block: number | null;
  node: number | null;
  place: Place;
  trace: Place[];
  what: string;
}

export interface Step {
  pass: string;
  round: number;
  /** The new text of each function that changed, or `null` for one that was removed. */
  functions: { name: string; ir: string | null }[];
}

export interface Estimate {
  /** For the first execution. */
  seconds: number;
  /** The part of that which goes to warming up and touching new memory, and does not recur. */
  freshSeconds: number;
  /** The most that is held at once. For an operator: its inputs and its result. */
  bytes: number;
  /** It rests on a guess: an unknown size, trip count or branch, or a call that cannot be followed. */
  assumed: boolean;
}

export interface PlanFunction {
  name: string;
  signature: string;
  place: Place;
  inLibrary: boolean;
  recursion: "none" | "direct" | "mutual";
  /** With those of all that it calls. */
  effects: string[];
  recompiledOnEntry: boolean;
  instructions?: string;
  estimate: Estimate;
  assumptions: string[];
  blocks: PlanBlock[];
}

export interface PlanBlock {
  /** Counts the function's blocks in source order. */
  id: number;
  kind: "block" | "if" | "while" | "for" | "parfor" | "task";
  /** The one that it is in. */
  region: number;
  place: Place;
  /** A plain block's operators, or those of the header. */
  nodes: PlanNode[];
  notes: string[];
  /** With its bodies, over all iterations. */
  estimate: Estimate;
  assumptions: string[];
  bodies: { label: string; blocks: PlanBlock[] }[];
}

export interface PlanNode {
  /** Within its block. */
  id: number;
  kind: "variable" | "constant" | "operator" | "call";
  label: string;
  /** Each is another node, or a constant. */
  arguments: { name?: string; node?: number; constant?: string }[];
  /** What is known of its value: `100 x 3`, `double`... */
  shape: string;
  rows?: number;
  cols?: number;
  /** An estimate. */
  nonzeros?: number;
  estimate?: Estimate;
  /** The variables that it is assigned to, or its part in a header: `condition`, `from`... */
  outputs: string[];
  /** For a call, the function's position in the plan. */
  callee?: number;
  place: Place;
  /** The calls through which it was inlined, innermost first. */
  trace?: Place[];
  /** For a special operator, the other lines whose work it does. */
  absorbed?: Place[];
}

/** Something that the optimizer did, or declined to do. */
export interface Decision {
  pass: string;
  function: string;
  place: Place;
  /** The calls through which that place was inlined, innermost first. */
  trace?: Place[];
  /** How many of the plan's steps came before it. */
  step: number;
  applied: boolean;
  what: string;
  why: string;
}

export interface Profile {
  seconds: number;
  threads: number;
  /** Slowest first. */
  operators: OperatorProfile[];
  /** `workers` is the most that took iterations in one run of the loop. */
  parfors: (Place & { runs: number; iterations: number; workers: number; choices: Choice[] })[];
  /** By their start. It is cut after 5,000. */
  timeline: TimelineEvent[];
  timelineIsCut: boolean;
  /** The first hundred. The count and the time are of all. */
  recompilations: Recompilation[];
  recompilationCount: number;
  recompilationSeconds: number;
}

export interface OperatorProfile extends Place {
  name: string;
  trace: Place[];
  count: number;
  /** Summed over threads. */
  seconds: number;
  fastestSeconds: number;
  /** Of its first result. */
  shape: string;
  bytes: number;
  /** In seconds, for one run in the latest of the listed recompilations. */
  recompiledEstimate?: number;
}

/** Made by the parfor optimizer for a loop's first run. */
export interface Choice {
  topic: "workers" | "threads" | "partitioner" | "result" | "layout";
  what: string;
  why: string;
}

export interface TimelineEvent {
  kind: "main" | "task" | "iterations" | "stall";
  /** The task, the range of iterations, or who stalled. */
  label: string;
  /** For a stall, the one that was given up. */
  worker: number;
  /** In seconds since the run began. */
  start: number;
  end: number;
  place: Place;
}

export interface Recompilation extends Place {
  kind: "block" | "condition" | "loop" | "function";
  /** What was known of its inputs. */
  signature: string;
  seconds: number;
  /** The new plan, in the IR's text form and as instructions. */
  ir: string;
  instructions: string;
  decisions: Decision[];
}

/**
 * A function that each worker imports. It takes `ExternalValue`s and must answer at once: with its
 * one result, or with an array of its results.
 */
export interface External {
  module: string | URL;
  /** `default` unless given. */
  export?: string;
  /** The same arguments always give the same results, and nothing else happens. */
  pure?: boolean;
  /** For each result. A broken promise is an error. */
  shapes?: { rows?: ExternalSize; cols?: ExternalSize }[];
}

/** Arguments count from 0. */
export type ExternalSize = number | { rowsOf: number } | { colsOf: number };

/** Row by row. */
export interface MatrixValue {
  rows: number;
  cols: number;
  values: Float64Array;
}

export interface FrameValue {
  names?: string[];
  columns: (number | boolean | string | null)[][];
}

export type ExternalValue =
  | number
  | boolean
  | string
  | MatrixValue
  | FrameValue
  /** A list. */
  | ExternalValue[];
