// Each file in www/examples/ is an example. Its first line is its title, and a line such as
// `# view: tab=passes step=inline` says where it opens. It gets the files in www/examples/data/ that it names.

import { type Contents, contentsOf, type DataFile, dataFile } from "./projects/contents.js";
import { titleOf, workspaceOf } from "./workspace.js";

const scripts = import.meta.glob<string>("../../examples/*.dml", { query: "?raw", import: "default", eager: true });
const dataSets = import.meta.glob<string>("../../examples/data/*.csv", { query: "?raw", import: "default" });

const lastName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export const EXAMPLES = Object.entries(scripts).map(([path, text]) => ({
  name: lastName(path),
  title: titleOf(workspaceOf(text)),
  text,
}));

async function dataNamedIn(script: string): Promise<Record<string, DataFile>> {
  const named = Object.entries(dataSets).filter(([path]) => script.includes(`"${lastName(path)}"`));
  return Object.fromEntries(
    await Promise.all(named.map(async ([path, load]) => [lastName(path), dataFile(await load())])),
  );
}

export async function loadExample(name: string): Promise<Contents> {
  const text = EXAMPLES.find((example) => example.name === name)?.text ?? "";
  const [line = "", settings = ""] = /^# view: (.*)\n/m.exec(text) ?? [];
  const view = Object.fromEntries(settings.split(" ").map((setting) => setting.split("=")));
  return contentsOf(workspaceOf(text.replace(line, ""), view), await dataNamedIn(text));
}
