// The regions that may run side by side, how the parfors were run, and who did what when.

import type { JSX } from "preact";
import type { Profile, Region, TimelineEvent } from "../../engine/hopscotch.js";
import {
  counted,
  duration,
  KEYBOARD_SCROLLING,
  linesOf,
  ownPlace,
  PlaceLink,
  Prose,
  type ShowPlace,
} from "../format.js";
import { parforAt } from "../plan/measurements.js";
import { RunFirst, type ViewProps } from "./shared.js";

const [WIDTH, LEFT, LANE, BAR] = [640, 64, 38, 22];
const MAX_BARS = 1200;

function Timeline({ profile, showPlace }: { profile: Profile; showPlace: ShowPlace }): JSX.Element {
  const { timeline, threads } = profile;
  const [first, last] = [timeline[0]?.start ?? 0, timeline.reduce((latest, { end }) => Math.max(latest, end), 0)];
  const x = (seconds: number): number => LEFT + ((WIDTH - LEFT) * (seconds - first)) / (last - first || 1);
  // The longest first, so that a parfor's batches lie on top of the task that runs it.
  const drawn = timeline.toSorted((a, b) => b.end - b.start - (a.end - a.start)).slice(0, MAX_BARS);
  const describe = ({ kind, label, start, end }: TimelineEvent): string =>
    `${kind === "stall" ? `${label} stalls` : kind === "main" ? kind : `${kind} ${label}`}, ${duration(Math.max(0, end - start))}`;
  const bar = (event: TimelineEvent): JSX.Element => {
    const [left, top, width] = [x(event.start), event.worker * LANE, Math.max(0.6, x(event.end) - x(event.start))];
    return (
      // biome-ignore lint/a11y/noStaticElementInteractions: the lists above lead to the same places.
      <g key={event} class={event.kind} data-lines={linesOf(event.place)} onClick={() => showPlace(event.place)}>
        <title>{describe(event)}</title>
        {event.kind === "stall" ? (
          <path d={`M${left},${top + BAR + 6}h${width}`} />
        ) : (
          <rect x={left} y={top} width={width} height={BAR} rx={2} />
        )}
        {event.kind !== "stall" && width > 7 * event.label.length + 6 && (
          <text x={left + 4} y={top + 15}>
            {event.label}
          </text>
        )}
      </g>
    );
  };
  const listing = timeline
    .slice(0, MAX_BARS)
    .map((event) => `worker ${event.worker + 1} at ${duration(event.start)}: ${describe(event)}`);
  return (
    <>
      <svg
        class="timeline"
        viewBox={`0 0 ${WIDTH} ${threads * LANE + 14}`}
        role="img"
        aria-label="What each worker did when"
        data-listing={listing.join("\n")}
      >
        {Array.from({ length: threads }, (_, worker) => `worker ${worker + 1}`).map((name, worker) => (
          <text key={name} class="axis" y={worker * LANE + 15}>
            {name}
          </text>
        ))}
        {drawn.map(bar)}
        <text class="axis" x={LEFT} y={threads * LANE + 10}>
          {duration(first)}
        </text>
        <text class="axis" x={WIDTH} y={threads * LANE + 10} text-anchor="end">
          {duration(last)}
        </text>
      </svg>
      <p class="remark">
        A bar is a task or a batch of iterations. A dotted line is a stall, during which the worker is free for other
        things.
        {profile.timelineIsCut && " Only the start of the run is shown."}
      </p>
    </>
  );
}

function RegionItem({ region, path, ...props }: { region: Region; path: Region[] } & ViewProps): JSX.Element {
  const { plan, profile, showPlace } = props;
  const parfor = region.kind === "parfor" ? parforAt(region.place, profile) : undefined;
  const children = region.children.flatMap((id) => plan.regions[id] ?? []);
  // A region that several others may start is unfolded only under the first.
  const isUnfolded =
    !path.includes(region) &&
    (path.length === 0 || path.at(-1) === plan.regions[region.parents[0] ?? 0] || path.length < 3);
  const remarks = [
    region.function > 0 && `in ${plan.functions[region.function]?.name}`,
    region.isLeaf && "a leaf",
    path.includes(region) && "again, by recursion",
  ];
  return (
    <li>
      <p data-lines={linesOf(region.place)}>
        <strong>{region.kind === "task" ? `task ${region.name}` : region.kind}</strong>{" "}
        {region.kind !== "main" && <PlaceLink place={region.place} showPlace={showPlace} />}{" "}
        <span class="remark">{remarks.filter(Boolean).join(", ")}</span>
      </p>
      {parfor && (
        <p class="remark">
          {counted(parfor.iterations, "iteration")} in {counted(parfor.runs, "run")}
        </p>
      )}
      {parfor?.choices.map(({ what, why }) => (
        <p key={what} class="choice">
          <Prose text={what} />
          <span class="remark">
            : <Prose text={why} />
          </span>
        </p>
      ))}
      <ul>
        {isUnfolded &&
          children.map((child) => <RegionItem key={child} {...props} region={child} path={[...path, region]} />)}
      </ul>
    </li>
  );
}

export function ParallelView(props: ViewProps): JSX.Element {
  const { plan, profile, onRun, showPlace } = props;
  const main = plan.regions[0];
  if (!main?.children.length)
    return (
      <p class="empty">
        This script has no <code>parfor</code> and no <code>task</code>. Its larger operators use all threads anyway.
      </p>
    );
  return (
    <div class="scroll report" {...KEYBOARD_SCROLLING}>
      <h2>Timeline</h2>
      {!profile && <RunFirst onRun={onRun} what="what each worker does" />}
      {profile &&
        (profile.timeline.length > 0 ? (
          <Timeline profile={profile} showPlace={showPlace} />
        ) : (
          <p class="remark">Everything ran in order, on one thread.</p>
        ))}
      <h2>Regions</h2>
      <ul class="tree">
        <RegionItem {...props} region={main} path={[]} />
      </ul>
      {plan.stalls.length > 0 && <h2>Where it may have to wait</h2>}
      <ul class="reasons">
        {plan.stalls.map((stall) => (
          <li key={stall} data-lines={linesOf(stall.place, stall.trace)}>
            <PlaceLink place={ownPlace(stall.place, stall.trace)} showPlace={showPlace} />
            <span>
              for <Prose text={stall.what} />
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}
