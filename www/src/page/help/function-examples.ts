// An example for each function. The primitives' are in www/help/. The library's are its test cases, which therefore run.

import ofPrimitives from "../../../help/primitives.dml?raw";

const libraryCases = import.meta.glob<string>("../../../../tests/conformance/library/*.dml", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** A section starts with `## name other-name`, and `NAME` in it stands for each of those. */
function primitiveExample(name: string): string | undefined {
  for (const section of ofPrimitives.split(/^## /m).slice(1)) {
    const [names = "", ...lines] = section.trim().split("\n");
    if (names.split(" ").includes(name)) return lines.join("\n").replaceAll("NAME", name);
  }
  return undefined;
}

const SHOW = `show = function(String label, Matrix[Double] M) {
  print(label + "\\n" + toString(M, rows=8, cols=8))
}`;

/** A case prints checksums, where a reader wants to see the numbers. */
function libraryExample(name: string): string | undefined {
  return libraryCases[`../../../../tests/conformance/library/${name}.dml`]
    ?.replace(/^ck = function.*?^\}/ms, SHOW)
    .replaceAll(/\bck\(/g, "show(")
    .replace(/^# independent.*\n/m, "")
    .replace('stop("every check passed")', 'print("every check passed")')
    .trim();
}

export const exampleFor = (name: string): string | undefined => primitiveExample(name) ?? libraryExample(name);
