// The views, in groups, each of which answers a question. To add one, write its component and list it here.

import type { JSX } from "preact";
import { onDemand } from "../on-demand.js";
import { PlanView } from "./plan.js";
import type { ViewProps } from "./shared.js";

export const GROUPS = {
  Results: "What came out?",
  Plan: "What will it do, and why?",
  Performance: "Where does the time go?",
  Cluster: "What happens at full size?",
};

interface Entry {
  /** As links name it. */
  id: string;
  group: keyof typeof GROUPS;
  title: string;
  Component: (props: ViewProps) => JSX.Element | null;
}

export const VIEWS: [Entry, ...Entry[]] = [
  { id: "plan", group: "Plan", title: "Operators", Component: PlanView },
  {
    id: "passes",
    group: "Plan",
    title: "Passes",
    Component: onDemand(async () => (await import("./passes.js")).PassesView),
  },
  {
    id: "calls",
    group: "Plan",
    title: "Calls",
    Component: onDemand(async () => (await import("./calls.js")).CallsView),
  },
  {
    id: "decisions",
    group: "Plan",
    title: "Decisions",
    Component: onDemand(async () => (await import("./decisions.js")).DecisionsView),
  },
  {
    id: "profile",
    group: "Performance",
    title: "Profile",
    Component: onDemand(async () => (await import("./profile.js")).ProfileView),
  },
  {
    id: "parallel",
    group: "Performance",
    title: "Parallel",
    Component: onDemand(async () => (await import("./parallel.js")).ParallelView),
  },
  {
    id: "compare",
    group: "Performance",
    title: "Compare",
    Component: onDemand(async () => (await import("./compare.js")).CompareView),
  },
  {
    id: "variables",
    group: "Results",
    title: "Variables",
    Component: onDemand(async () => (await import("./variables.js")).VariablesView),
  },
  {
    id: "cluster",
    group: "Cluster",
    title: "Cluster",
    Component: onDemand(async () => (await import("./cluster.js")).ClusterView),
  },
];

export const viewNamed = (id: string): Entry => VIEWS.find((view) => view.id === id) ?? VIEWS[0];
