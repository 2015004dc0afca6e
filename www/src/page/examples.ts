// Each file in www/examples/ is an example. Its first line is its title.

const files = import.meta.glob<string>("../../examples/*.dml", { query: "?raw", import: "default", eager: true });

export const EXAMPLES: string[] = Object.values(files);

export function titleOf(script: string): string {
  const firstLine = /^[#\s]*(.{0,60})/.exec(script)?.[1];
  return firstLine?.replace(/\.$/, "") || "Empty script";
}
