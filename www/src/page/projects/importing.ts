// What becomes of dropped files. A zip or a folder that has scripts is a project of its own. All else joins the open one.

import type { Engine } from "../../engine/hopscotch.js";
import { isScript, programOf, sanitize, type Workspace } from "../workspace.js";
import { type Additions, dataFile } from "./contents.js";
import type { Dropped } from "./dropped.js";

/** A workspace and its data. */
export interface NewProject {
  workspace: Workspace;
  data: Additions["data"];
}

export interface Imported {
  projects: NewProject[];
  additions: Additions;
}

/** What a system or a version control puts beside the user's files. */
const isLitter = (path: string): boolean => /(^|\/)(\.|__MACOSX\/|Thumbs\.db$)/.test(path);
const topOf = (path: string): string => path.slice(0, path.indexOf("/") + 1);

async function additionsOf(files: Dropped, decode: Engine["decode"]): Promise<Additions> {
  const texts: [string, string][] = [];
  const data: Dropped = [];
  for (const [path, file] of files) {
    try {
      if (isScript(path)) texts.push([path, await decode(file)]);
      else if (/\.xlsx$/i.test(path))
        data.push(...(await (await import("../data/spreadsheet.js")).sheetsAsCsv(path, file)));
      else data.push([path, file]);
    } catch (error) {
      throw new Error(`${path} was not added: ${(error as Error).message}.`);
    }
  }
  return {
    texts: Object.fromEntries(texts),
    data: Object.fromEntries(data.map(([path, file]) => [path, dataFile(file)])),
  };
}

/** Paths in scripts start inside the folder, so its own name becomes the project's. */
async function projectOf(name: string, files: Dropped, decode: Engine["decode"]): Promise<NewProject> {
  const top = topOf(files[0]?.[0] ?? "");
  const isInOneFolder = top !== "" && files.every(([path]) => path.startsWith(top));
  const inside = files.map(([path, file]): Dropped[number] => [isInOneFolder ? path.slice(top.length) : path, file]);
  const { texts, data } = await additionsOf(inside, decode);
  const depth = (path: string): number => (path === "main.dml" ? 0 : path.split("/").length);
  const [main = "main.dml"] = Object.keys(texts).sort((a, b) => depth(a) - depth(b) || a.localeCompare(b));
  return { workspace: sanitize({ name, ...programOf(texts, main) }), data };
}

export async function importFiles(dropped: Dropped, decode: Engine["decode"]): Promise<Imported> {
  const projects: NewProject[] = [];
  const loose: Dropped = [];
  const takeTogether = async (name: string, all: Dropped): Promise<void> => {
    const files = all.filter(([path]) => !isLitter(path));
    if (files.some(([path]) => isScript(path))) projects.push(await projectOf(name, files, decode));
    else loose.push(...files);
  };

  for (const [top, files] of Map.groupBy(dropped, ([path]) => topOf(path))) {
    if (top !== "") {
      await takeTogether(top.slice(0, -1), files);
      continue;
    }
    for (const [path, file] of files) {
      const archive = /\.zip$/i.test(path) && (await (await import("../sharing/archive.js")).fromArchive(path, file));
      if (!archive) loose.push([path, file]);
      else if (Array.isArray(archive)) await takeTogether(path.slice(0, -".zip".length), archive);
      else projects.push(archive);
    }
  }
  return { projects, additions: await additionsOf(loose, decode) };
}
