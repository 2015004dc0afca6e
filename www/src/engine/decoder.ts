// Decodes text that is not UTF-8. The detector is fetched when the first such file turns up.

import { encodingOf, initSync } from "../../pkg/detector/hopscotch_detector.js";
import detectorUrl from "../../pkg/detector/hopscotch_detector_bg.wasm?url";

let isLoaded = false;

/** This happens in the middle of a `read`, which cannot wait for a promise. A worker may block. */
function loadDetector(): void {
  const request = new XMLHttpRequest();
  request.open("GET", detectorUrl, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${detectorUrl} answered with status ${request.status}`);
  initSync({ module: request.response });
  isLoaded = true;
}

export function decode(bytes: Uint8Array, sample: Uint8Array): [encoding: string, text: string] {
  if (!isLoaded) loadDetector();
  const encoding = encodingOf(sample);
  return [encoding, new TextDecoder(encoding).decode(bytes)];
}
