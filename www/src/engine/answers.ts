// Generated from the Rust types by `INSTA_UPDATE=always cargo test`.

/**
 * Another node, or a constant.
 */
export type Argument = { name?: string, node?: number, constant?: string, };

export type Assignment = { name: string, place: Place,
/**
 * `100 x 3`, `double`... or empty.
 */
shape: string,
/**
 * The first and last line of the function that it is in. `null` in the main program.
 */
scope: [number, number] | null, };

/**
 * A call site. Functions are given by their position in the plan.
 */
export type Call = { caller: number,
/**
 * `null` for an `eval`.
 */
callee: number | null, block: number, node: number, place: Place, };

export type Checkpoint = {
/**
 * The variable, or else the file.
 */
name: string,
/**
 * The read, or the loop.
 */
place: Place, bytes: number, isRemoved: boolean, why: string, };

export type Choice = { topic: 'workers' | 'threads' | 'partitioner' | 'result' | 'layout', what: string, why: string, };

export type ColumnDialect = {
/**
 * Empty where it has none.
 */
name: string,
/**
 * As `schema` takes it.
 */
type: 'double' | 'boolean' | 'string', missing: number, distribution: Distribution, };

export type Completion = { text: string, kind: 'variable' | 'parameter' | 'function' | 'keyword',
/**
 * A shape, or a signature.
 */
detail: string, doc: string, };

export type Completions = {
/**
 * The part of a name that has been typed already. A completion takes its place.
 */
typed: string, items: Array<Completion>, };

/**
 * A `Decision` as users get it.
 */
export type Decision = { pass: string, function: string, place: Place,
/**
 * The calls through which that place was inlined, innermost first.
 */
trace?: Array<Place>,
/**
 * How many of the plan's steps came before it.
 */
step: number, applied: boolean, what: string, why: string, };

export type Definition = {
/**
 * As it is called.
 */
name: string, signature: string, doc: string, parameters: Array<ParameterDoc>,
/**
 * `null` for a primitive.
 */
place: Place | null, };

export type Description = {
/**
 * Of the name itself.
 */
place: Place,
/**
 * A signature, or a variable with its shape.
 */
title: string, doc: string,
/**
 * `null` for a primitive.
 */
definition: Place | null, };

export type Diagnostic = { severity: Severity, message: string, hint?: string,
/**
 * Remarks on this place and on others that take part.
 */
labels: Array<Label>,
/**
 * The calls that led here, innermost first.
 */
trace: Array<Place>, file: string, line: number, column: number, endLine: number, endColumn: number, };

/**
 * Where several readings fit, this is the likeliest. The fields that `read` has arguments for have their names.
 */
export type Dialect = { encoding: string,
/**
 * One space also stands for runs of them.
 */
sep: string, dec: '.' | ',', thousands: string | null, skip: number, header: boolean,
/**
 * The marks for missing values that occur in columns of numbers.
 */
naStrings: Array<string>, rows: number,
/**
 * How many of the first rows the columns' types, missing counts and distributions are taken from.
 */
surveyedRows: number, columns: Array<ColumnDialect>,
/**
 * The first 100 rows of data, with their fields as they are written.
 */
sample: Array<Array<string>>, };

export type Distribution = { min: number, max: number, bins: Array<number>, } | { distinct: number, commonest: Array<[string, number]>, };

export type Estimate = {
/**
 * For the first execution.
 */
seconds: number,
/**
 * The part of that which goes to warming up and touching new memory, and does not recur.
 */
freshSeconds: number,
/**
 * The most that is held at once. For an operator: its inputs and its result.
 */
bytes: number,
/**
 * It rests on a guess: an unknown size, trip count or branch, or a call that cannot be followed.
 */
assumed: boolean, };

export type FileOutline = { file: string,
/**
 * Its own, and those that it can call through `source`.
 */
functions: Array<Definition>,
/**
 * In source order.
 */
assignments: Array<Assignment>,
/**
 * Each `$name`, once.
 */
arguments: Array<ScriptArgument>, };

export type Forecast = { cluster: WholeCluster,
/**
 * What one operator may take in the driver.
 */
budgetBytes: number,
/**
 * Each operator on a matrix or a frame.
 */
placements: Array<Placement>, parfors: Array<ParforForecast>, checkpoints: Array<Checkpoint>, };

/**
 * A function that a step changed.
 */
export type FunctionText = { name: string,
/**
 * `null` if the step removed it.
 */
ir: string | null, };

export type Hint = { place: Place, message: string, };

export type Label = { message: string, file: string, line: number, column: number, endLine: number, endColumn: number, };

export type Location = "local" | "distributed" | "unknown";

export type OperatorProfile = { name: string,
/**
 * The calls through which it was inlined, innermost first.
 */
trace: Array<Place>, count: number,
/**
 * Summed over threads.
 */
seconds: number, fastestSeconds: number,
/**
 * Of its first result.
 */
shape: string, bytes: number,
/**
 * For one run in the latest of the listed recompilations, if it is in one.
 */
recompiledEstimate?: number, file: string, line: number, column: number, endLine: number, endColumn: number, };

export type ParameterDoc = { name: string,
/**
 * As it stands in the signature.
 */
declaration: string,
/**
 * From the comment above the function. It may be empty.
 */
doc: string, };

export type ParforForecast = {
/**
 * Positions in the plan.
 */
function: number, block: number, place: Place, isRemote: boolean, why: string,
/**
 * The functions that go to the executors with a remote one.
 */
ships: Array<string>,
/**
 * All that one iteration computes, as far as sizes are known, and the room that it has.
 */
intermediateBytes: number, roomBytes: number,
/**
 * `null` where that depends on unknown sizes.
 */
spills: boolean | null, };

export type ParforProfile = { runs: number, iterations: number,
/**
 * The most workers that took iterations in one run of the loop.
 */
workers: number,
/**
 * Made for its first run.
 */
choices: Array<Choice>, file: string, line: number, column: number, endLine: number, endColumn: number, };

/**
 * Lines and columns count from 1, and columns count characters. The end is just past the last one.
 */
export type Place = { file: string, line: number, column: number, endLine: number, endColumn: number, };

export type Placement = {
/**
 * Positions in the plan.
 */
function: number, block: number, node: number, label: string, place: Place, location: Location,
/**
 * Its inputs, its result and its working space.
 */
bytes: number | null,
/**
 * It can only run in the driver, and is too large for that.
 */
isTooLarge: boolean, why: string, };

export type Plan = {
/**
 * The main program first.
 */
functions: Array<PlanFunction>, calls: Array<Call>,
/**
 * First one for each function, in their order, then the tasks and parfors.
 */
regions: Array<Region>, stalls: Array<Stall>,
/**
 * Costly `for` loops that could be `parfor` loops.
 */
hints: Array<Hint>, decisions: Array<Decision>,
/**
 * The program as resolved, then each run of a pass that changed it.
 */
steps: Array<Step>,
/**
 * Every pass and rule, in order.
 */
passes: Array<PlanPass>,
/**
 * Whether the estimates rest on measurements of this machine, and for how many threads they are.
 */
calibrated: boolean, threads: number,
/**
 * Where the options name a cluster.
 */
forecast?: Forecast, };

export type PlanBlock = {
/**
 * Counts the function's blocks in source order.
 */
id: number, kind: 'block' | 'if' | 'while' | 'for' | 'parfor' | 'task',
/**
 * The position in the plan of the region that it is in.
 */
region: number, place: Place,
/**
 * A plain block's operators, or those of the header.
 */
nodes: Array<PlanNode>, notes: Array<string>,
/**
 * With its bodies, over all iterations.
 */
estimate: Estimate, assumptions: Array<string>, bodies: Array<PlanBody>, };

export type PlanBody = { label: string, blocks: Array<PlanBlock>, };

export type PlanFunction = { name: string, signature: string, place: Place, inLibrary: boolean, recursion: 'none' | 'direct' | 'mutual',
/**
 * With those of all that it calls.
 */
effects: Array<string>, recompiledOnEntry: boolean, estimate: Estimate, assumptions: Array<string>, blocks: Array<PlanBlock>, instructions?: string, };

export type PlanNode = {
/**
 * Within its block.
 */
id: number, kind: 'variable' | 'constant' | 'operator' | 'call', label: string, arguments: Array<Argument>,
/**
 * What is known of its value: `100 x 3`, `double`...
 */
shape: string, rows?: number, cols?: number,
/**
 * An estimate.
 */
nonzeros?: number, estimate?: Estimate,
/**
 * The variables that it is assigned to, or its part in a header: `condition`, `from`...
 */
outputs: Array<string>,
/**
 * For a call, the function's position in the plan.
 */
callee?: number, place: Place,
/**
 * The calls through which it was inlined, innermost first.
 */
trace?: Array<Place>,
/**
 * For a special operator, the other lines whose work it does.
 */
absorbed?: Array<Place>, };

export type PlanPass = { name: string, doc: string, enabled: boolean,
/**
 * The pass whose steps hold its changes.
 */
within: string, };

export type Profile = { seconds: number, threads: number,
/**
 * Slowest first. Arithmetic on scalars is not listed.
 */
operators: Array<OperatorProfile>, parfors: Array<ParforProfile>,
/**
 * Batches of iterations, the tasks that ran apart from their parents, and stalls, by their start.
 */
timeline: Array<TimelineEvent>,
/**
 * Whether it ends before the run did.
 */
timelineIsCut: boolean,
/**
 * The first few, in full.
 */
recompilations: Array<Recompilation>,
/**
 * Of all of them.
 */
recompilationCount: number, recompilationSeconds: number, };

export type Recompilation = { kind: 'block' | 'condition' | 'loop' | 'function',
/**
 * What was known of its inputs.
 */
signature: string, seconds: number,
/**
 * The new plan, in the IR's text form and as instructions.
 */
ir: string, instructions: string, decisions: Array<Decision>, file: string, line: number, column: number, endLine: number, endColumn: number, };

/**
 * Regions and functions are given by their position in the plan.
 */
export type Region = {
/**
 * A `caller` stands in for whoever called its function.
 */
kind: 'main' | 'caller' | 'task' | 'parfor', name: string, function: number, place: Place, localParent: number | null, localChildren: Array<number>,
/**
 * Through calls too.
 */
parents: Array<number>, children: Array<number>, isLeaf: boolean,
/**
 * The regions that may be executing its statements, themselves or through those that they started.
 */
executing: Array<number>, executingTransitively: Array<number>, };

export type ScriptArgument = {
/**
 * Without the dollar sign.
 */
name: string,
/**
 * Where it is first used.
 */
place: Place,
/**
 * What `ifdef` puts in its place there, as it is written.
 */
default: string | null, };

export type Severity = "error" | "warning" | "note";

export type SignatureHelp = { function: Definition,
/**
 * The position among its parameters of the one that is being given.
 */
parameter: number | null, };

export type Stall = { function: number,
/**
 * `null` on return.
 */
block: number | null, node: number | null, place: Place,
/**
 * The calls through which it was inlined, innermost first.
 */
trace: Array<Place>,
/**
 * What it may wait for.
 */
what: string, };

export type Step = { pass: string, round: number, functions: Array<FunctionText>, };

export type TimelineEvent = { kind: 'main' | 'task' | 'iterations' | 'stall',
/**
 * The task, the range of iterations, or who stalled.
 */
label: string,
/**
 * For a stall, the one that was given up.
 */
worker: number,
/**
 * In seconds since the run began.
 */
start: number, end: number, place: Place, };

export type WholeCluster = { driverBytes: number, driverCores: number, executors: number, executorBytes: number, executorCores: number, };
