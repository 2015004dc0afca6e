// The link with all that it holds, and the exports.

import type { JSX } from "preact";
import { useCallback, useState } from "preact/hooks";
import type { Plan, Profile } from "../../engine/hopscotch.js";
import { download } from "../download.js";
import { bytes } from "../format.js";
import { Modal } from "../modal.js";
import type { Contents } from "../projects/contents.js";
import { useAnswer } from "../use-engine.js";
import { textsOf, titleOf, type Workspace } from "../workspace.js";
import { forLink, MAX_DATA_BYTES, metadataInUse } from "./contents.js";
import { toFragment } from "./link.js";
import { toMarkdown } from "./markdown.js";
import { toPng, toSvg } from "./picture.js";

interface Props {
  contents: Contents;
  plan?: Plan;
  profile?: Profile;
  /** Draws all of the view, and gives its element. */
  wholeView: () => Promise<HTMLElement>;
  onClose: () => void;
}

/** It is drawn from the link's own contents, so the two cannot differ. */
function Travelling({ sent }: { sent: Workspace }): JSX.Element {
  const listed = (paths: string[]): JSX.Element => <code>{paths.join(", ")}</code>;
  const typedSizes = Object.keys(sent.cluster.sizes);
  return (
    <ul class="travelling" aria-label="What the link holds">
      <li>The whole of {listed(Object.keys(textsOf(sent)).sort())}</li>
      {Object.entries(sent.missing).map(([path, metadata]) => (
        <li key={path}>
          The name {metadata.includes("rows") && "and the dimensions "}of <code>{path}</code>, without its contents
        </li>
      ))}
      {sent.args && <li>The arguments {listed([sent.args])}</li>}
      {sent.pinned && (
        <li>
          The pinned, earlier version of {listed(Object.keys(textsOf(sent.pinned)).sort())}
          {sent.pinned.args && <>, with its arguments {listed([sent.pinned.args])}</>}
        </li>
      )}
      {typedSizes.length > 0 && <li>The sizes that you typed for {listed(typedSizes)}</li>}
      {sent.profile && <li>The times and sizes that the last run measured</li>}
      <li>The project's name, the switches, the cluster and this view</li>
    </ul>
  );
}

export function ShareDialog({ contents, plan, profile, wholeView, onClose }: Props): JSX.Element {
  const { workspace, data } = contents;
  const [ticked, setTicked] = useState(() => metadataInUse(contents));
  const [message, say] = useState("");
  const attempt = (action: () => Promise<unknown>) => (): void =>
    void action().catch((error: Error) => say(error.message));
  const make = useCallback(async () => {
    const sent = await forLink(contents, ticked, plan, profile);
    return { fragment: await toFragment(sent), sent, ticked };
  }, [contents, ticked, plan, profile]);
  const { answer } = useAnswer(make, say, 0);
  // A link with data must never stand beside an empty box, however late it is made.
  const link = answer?.ticked === ticked ? answer : undefined;

  const address = (query: string): string => `${location.origin}${location.pathname}${query}${link?.fragment}`;
  const frame = `<iframe src="${address("?embed")}" title="Hopscotch" width="100%" height="520" allow="cross-origin-isolated"></iframe>`;
  const copy = (text: string, what: string) =>
    attempt(() => navigator.clipboard.writeText(text).then(() => say(`${what} copied.`)));
  const name = `hopscotch-${workspace.view.tab.replace(/\W/g, "")}`;
  const exports: [string, () => Promise<void>][] = [
    ["SVG", async () => download(`${name}.svg`, toSvg(await wholeView()).text)],
    ["PNG", async () => download(`${name}.png`, await toPng(await wholeView()))],
    ["Markdown", async () => download(`${name}.md`, toMarkdown(await wholeView()))],
  ];
  async function saveArchive(): Promise<void> {
    const { toArchive } = await import("./archive.js");
    const fileName = titleOf(workspace).replace(/[^\p{L}\p{N}]+/gu, "-");
    download(`${fileName}.zip`, await toArchive({ ...contents, workspace: { ...workspace, profile } }));
  }
  const smallFiles = Object.keys(data).filter((path) => (data[path]?.blob.size ?? 0) <= MAX_DATA_BYTES);
  const toggle = (path: string): void =>
    setTicked(ticked.includes(path) ? ticked.filter((other) => other !== path) : [...ticked, path]);

  return (
    <Modal title="Share" onClose={onClose}>
      <h3>Link</h3>
      {link && (
        <>
          <div class="row">
            <input readOnly aria-label="Link" value={address("")} onFocus={(event) => event.currentTarget.select()} />
            <button type="button" class="primary" onClick={copy(address(""), "Link")}>
              Copy link
            </button>
            <button type="button" onClick={copy(frame, "Frame")}>
              Copy as a frame
            </button>
          </div>
          <p class="remark">Opening it runs nothing. It holds this, and nothing else:</p>
          <Travelling sent={link.sent} />
        </>
      )}
      {smallFiles.length > 0 && (
        <fieldset>
          <legend>Include data: text files of up to {bytes(MAX_DATA_BYTES)}</legend>
          {smallFiles.map((path) => (
            <label key={path}>
              <input type="checkbox" checked={ticked.includes(path)} onChange={() => toggle(path)} /> {path}
            </label>
          ))}
        </fieldset>
      )}
      <h3>Export</h3>
      <div class="row">
        This view as
        {exports.map(([title, action]) => (
          <button type="button" key={title} onClick={attempt(action)}>
            {title}
          </button>
        ))}
      </div>
      <div class="row">
        The project, with all its data, as
        <button type="button" onClick={attempt(saveArchive)}>
          Zip
        </button>
        <span class="remark">Drop it on the page to open it again.</span>
      </div>
      <output class="remark">{message}</output>
    </Modal>
  );
}
