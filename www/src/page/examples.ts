// Each file in www/examples/ is an example. Its first line is its title, and a line such as
// `# view: tab=passes step=inline` says where it opens.

import { type Workspace, workspaceOf } from "./workspace.js";

const files = import.meta.glob<string>("../../examples/*.dml", { query: "?raw", import: "default", eager: true });

function exampleOf(text: string): Workspace {
  const [line = "", settings = ""] = /^# view: (.*)\n/m.exec(text) ?? [];
  return workspaceOf(
    text.replace(line, ""),
    Object.fromEntries(settings.split(" ").map((setting) => setting.split("="))),
  );
}

export const EXAMPLES: Workspace[] = Object.values(files).map(exampleOf);

export function titleOf(script: string): string {
  const firstLine = /^[#\s]*(.{0,60})/.exec(script)?.[1];
  return firstLine?.replace(/\.$/, "") || "Empty script";
}
