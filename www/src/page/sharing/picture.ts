// A view as SVG or PNG. It is the view's own elements with the page's styles, so text stays text.

const MAX_PIXELS_ACROSS = 16_000;

export function toSvg(view: HTMLElement): { text: string; width: number; height: number } {
  const copy = view.cloneNode(true) as HTMLElement;
  copy.className = "picture";
  for (const control of copy.querySelectorAll(".controls")) control.remove();
  // Laid out once without its scroll bars, to learn its size.
  copy.style.minWidth = `${view.clientWidth}px`;
  copy.style.colorScheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  document.body.append(copy);
  const [width, height] = [copy.scrollWidth, copy.scrollHeight];
  copy.remove();
  const rules = Array.from(document.styleSheets).flatMap((sheet) => Array.from(sheet.cssRules, (rule) => rule.cssText));
  copy.append(Object.assign(document.createElement("style"), { textContent: rules.join("\n") }));
  const content = new XMLSerializer().serializeToString(copy);
  const text = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><foreignObject width="100%" height="100%">${content}</foreignObject></svg>`;
  // XML has no way to write these.
  return { text: text.toWellFormed().replace(/[^\t\n\r -\ufffd]/g, "\ufffd"), width, height };
}

export async function toPng(view: HTMLElement): Promise<Blob> {
  const [{ text, width, height }, image] = [toSvg(view), new Image()];
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  const scale = Math.min(2, MAX_PIXELS_ACROSS / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, width * scale, height * scale);
  return canvas.convertToBlob();
}
