// What the page needs of a browser, so that an older one is told what it lacks.

const header = [0, 97, 115, 109, 1, 0, 0, 0];
/** Modules that declare nothing but a function type with a vector, and an exception's tag. */
const WITH_VECTORS = new Uint8Array([...header, 1, 5, 1, 96, 0, 1, 123]);
const WITH_EXCEPTIONS = new Uint8Array([...header, 1, 4, 1, 96, 0, 0, 13, 3, 1, 0, 0]);

const hasWebAssembly = "WebAssembly" in globalThis;

const NEEDS: Record<string, boolean> = {
  WebAssembly: hasWebAssembly,
  "WebAssembly's vectors (SIMD)": !hasWebAssembly || WebAssembly.validate(WITH_VECTORS),
  "WebAssembly's exceptions": !hasWebAssembly || WebAssembly.validate(WITH_EXCEPTIONS),
  "compression streams": "DecompressionStream" in globalThis,
  "JavaScript of 2024": "groupBy" in Map && "symmetricDifference" in Set.prototype,
  "CSS of 2024": CSS.supports("color", "light-dark(red, red)"),
};

/** It is empty if the browser has everything. */
export function complaintAboutBrowser(): string {
  const lacking = Object.keys(NEEDS).filter((need) => !NEEDS[need]);
  if (lacking.length === 0) return "";
  return `Hopscotch cannot run in this browser, which lacks ${lacking.join(", ")}. It needs Chrome or Edge 131, Firefox 128 or Safari 18, or a later one.`;
}
