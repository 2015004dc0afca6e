// The cluster and the sizes of the data, as the user typed them.

import type { Cluster } from "../../engine/hopscotch.js";
import type { ClusterSettings } from "../workspace.js";

const GIB = 2 ** 30;

export function clusterOf({ driverGib, executors, executorGib, cores }: ClusterSettings): Cluster {
  return { driverBytes: driverGib * GIB, executors, executorBytes: executorGib * GIB, executorCores: cores };
}

/** A `.mtd` file for each file that has both dimensions. */
export function typedMetadata({ sizes }: ClusterSettings): Record<string, string> {
  const described = Object.entries(sizes).flatMap(([name, { rows, cols, percent, isFrame }]) => {
    if (!rows || !cols) return [];
    const nnz = percent && Math.ceil((rows * cols * percent) / 100);
    return [[`${name}.mtd`, JSON.stringify({ data_type: isFrame ? "frame" : "matrix", rows, cols, nnz })]];
  });
  return Object.fromEntries(described);
}
