// The JavaScript interface. Fields may be added; none changes its meaning.

import type {
  Completions,
  Definition,
  Description,
  Diagnostic,
  Dialect,
  FileOutline,
  Place,
  Plan,
  Profile,
  SignatureHelp,
  WholeCluster,
} from "./answers.js";

export type * from "./answers.js";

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
  /** The name at a position, and where it is defined. Its shape is from the last compilation with an outline. */
  describe(source: string, position: Position, options?: Options): Promise<Description | null>;
  /** `null` in a comment or a string. */
  complete(source: string, position: Position, options?: Options): Promise<Completions | null>;
  /** The call whose arguments are being typed. */
  signature(source: string, position: Position, options?: Options): Promise<SignatureHelp | null>;
  /** Every mention of the name at a position, in this script and in the `.dml` files that are given. */
  references(source: string, position: Position, options?: Options): Promise<Place[]>;
  /** The places at which to put the new name. It rejects with the reason where that name cannot be used. */
  rename(source: string, position: Position, newName: string, options?: Options): Promise<Place[]>;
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

/** These overrule what would be found, as the arguments of `read` with the same names do. */
export type Corrections = Partial<Pick<Dialect, "sep" | "dec" | "skip" | "header" | "naStrings">>;

export interface Options {
  /** What diagnostics and plans call the script: `main.dml` by default. */
  name?: string;
  /** The values of `$name` and `$1`, typed by their text. */
  args?: Record<string, string | number | boolean>;
  /** What `read` and `source` see. A `Blob` is loaded once, when it is first read, and a large one is parsed once. */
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
  /** Has `compile` give the outline too. */
  withOutline?: boolean;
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
  outline?: FileOutline[];
}

export interface Outcome {
  ok: boolean;
  diagnostics: Diagnostic[];
  stdout: string;
  /** The files that the script wrote, also where it was aborted. */
  files: Record<string, Uint8Array<ArrayBuffer>>;
  /** The paths whose earlier file or whole folder was replaced, as by a list. */
  removed: string[];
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

/** As in a `Place`. */
export interface Position {
  line: number;
  column: number;
}

/** By default, a driver of 8 GiB and four executors of 16 GiB, with eight cores each. */
export type Cluster = Partial<WholeCluster>;

export interface Exported {
  ok: boolean;
  diagnostics: Diagnostic[];
  /** The scripts without `task` markers, `.mtd` files and `submit.sh`. */
  files: Record<string, string>;
  /** Those of the given files that the script reads. */
  data: NonNullable<Options["files"]>;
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
