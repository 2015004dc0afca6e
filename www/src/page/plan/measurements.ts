// A profile's operators beside the plan's estimates for them.

import type { OperatorProfile, Place, Plan, PlanNode, Profile } from "../../engine/hopscotch.js";
import { nodeKey } from "./keys.js";
import { everyNode } from "./walk.js";

const HOT_SHARE = 0.15;
/** Below this, an estimate that is off does not matter. */
const NOTABLE_SECONDS = 0.001;

export interface Measurement {
  operator: OperatorProfile;
  node?: PlanNode;
  functionName?: string;
  /** Over all its runs. */
  estimatedSeconds?: number;
  share: number;
  isHot: boolean;
  isMisestimated: boolean;
}

export const fullKey = (node: Pick<PlanNode, "label" | "place" | "trace">): string =>
  `${node.place.file} ${nodeKey(node)}`;

export function parforAt(place: Place, profile?: Profile): Profile["parfors"][number] | undefined {
  return profile?.parfors.find(({ file, line }) => file === place.file && line === place.line);
}

/** By `fullKey`, slowest first. */
export function measure(plan: Plan, profile?: Profile): Map<string, Measurement> {
  if (!profile) return new Map();
  const planned = new Map(
    plan.functions.flatMap(({ name, blocks }) =>
      everyNode(blocks).map((node) => [fullKey(node), { node, functionName: name }] as const),
    ),
  );
  const total = profile.operators.reduce((sum, { seconds }) => sum + seconds, 0);
  const entry = (operator: OperatorProfile): [string, Measurement] => {
    const key = fullKey({ label: operator.name, place: operator, trace: operator.trace });
    const [{ count, seconds, recompiledEstimate }, estimate] = [operator, planned.get(key)?.node.estimate];
    const estimatedSeconds =
      estimate && !estimate.assumed
        ? estimate.seconds + (count - 1) * (estimate.seconds - estimate.freshSeconds)
        : recompiledEstimate && recompiledEstimate * count;
    const isOff = (guess: number): boolean =>
      Math.max(guess, seconds) > Math.max(NOTABLE_SECONDS, 2 * Math.min(guess, seconds));
    const share = seconds / total || 0;
    return [
      key,
      {
        operator,
        ...planned.get(key),
        estimatedSeconds,
        share,
        isHot: share >= HOT_SHARE && seconds > NOTABLE_SECONDS,
        isMisestimated: estimatedSeconds !== undefined && isOff(estimatedSeconds),
      },
    ];
  };
  return new Map(profile.operators.map(entry));
}
