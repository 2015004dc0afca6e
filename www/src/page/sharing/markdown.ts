// A view as Markdown, from its headings, lists, tables and listings. A drawing gives its `data-listing`.

const escaped = (text: string): string => text.replace(/[\\`*_[\]<>|#&~!$]/g, "\\$&");

function fenced(text: string): string {
  const longest = text.match(/`+/g)?.reduce((most, run) => Math.max(most, run.length), 2) ?? 2;
  return ["`".repeat(longest + 1), text.trimEnd(), "`".repeat(longest + 1)].join("\n");
}

function inline(node: Node): string {
  if (!(node instanceof Element)) return escaped(node.textContent ?? "");
  if (node.matches(".controls")) return "";
  const text = Array.from(node.childNodes, inline).join("");
  return (node.matches("code, strong") ? text : ` ${text} `).replace(/\s+/g, " ");
}

function table(element: HTMLTableElement): string {
  const [head = [], ...rows] = Array.from(element.rows, (row) => Array.from(row.cells, (cell) => inline(cell).trim()));
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function blocks(element: Element): string[] {
  const listing = element.getAttribute("data-listing");
  if (element.matches(".controls")) return [];
  if (listing !== null || element.matches("pre")) return [fenced(listing ?? element.textContent)];
  if (element instanceof HTMLTableElement) return [table(element)];
  if (element.matches("h2, h3")) return [`## ${inline(element).trim()}`];
  if (element.matches("p, summary, .heading, .bar")) return [inline(element).trim()];
  if (element.matches("li") && !element.querySelector("ul")) return [`- ${inline(element).trim()}`];
  return Array.from(element.children).flatMap(blocks);
}

export function toMarkdown(view: HTMLElement): string {
  return `${blocks(view).filter(Boolean).join("\n\n")}\n`;
}
