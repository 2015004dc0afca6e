// What the user is working on, apart from data files. A share link and a saved draft both hold one.

export interface View {
  tab: "plan" | "decisions";
  /** The function whose plan is shown. */
  function: string;
  /** The selected operator and the folded blocks, as `plan/keys.ts` names them. */
  selected?: string;
  collapsed: string[];
}

export interface Workspace {
  script: string;
  /** As typed: `n=10 name="a b"`. */
  args: string;
  view: View;
}

export const FIRST_VIEW: View = { tab: "plan", function: "main", collapsed: [] };

export function workspaceOf(script: string): Workspace {
  return { script, args: "", view: FIRST_VIEW };
}

/** Keeps only what has the right form: a link is a stranger's input. */
export function sanitize(stored: unknown): Workspace {
  const { script, args, view } = Object(stored);
  const { tab, function: name, selected, collapsed } = Object(view);
  if (typeof script !== "string") throw new Error("it holds no script");
  return {
    script,
    args: typeof args === "string" ? args : "",
    view: {
      tab: tab === "decisions" ? tab : "plan",
      function: typeof name === "string" ? name : FIRST_VIEW.function,
      selected: typeof selected === "string" ? selected : undefined,
      collapsed: Array.isArray(collapsed) ? collapsed.filter((key) => typeof key === "string") : [],
    },
  };
}

/** `name=value` gives `$name`; values on their own give `$1`, `$2`... */
export function parseArguments(text: string): Record<string, string> {
  let position = 0;
  const words = text.matchAll(/(?:\$?(\w+)=)?(?:"([^"]*)"|'([^']*)'|(\S+))/g);
  return Object.fromEntries(Array.from(words, ([, name, a, b, c]) => [name ?? String(++position), a ?? b ?? c ?? ""]));
}
