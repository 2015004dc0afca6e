// The link with what it holds, and the exports.

import type { JSX } from "preact";
import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import type { Plan, Profile } from "../../engine/hopscotch.js";
import { download } from "../download.js";
import { bytes } from "../format.js";
import { useAnswer } from "../use-engine.js";
import type { Workspace } from "../workspace.js";
import { forLink, MAX_DATA_BYTES } from "./contents.js";
import { toFragment } from "./link.js";
import { toMarkdown } from "./markdown.js";
import { toPng, toSvg } from "./picture.js";

interface Props {
  workspace: Workspace;
  data: Record<string, Blob>;
  plan?: Plan;
  profile?: Profile;
  /** Draws all of the view, and gives its element. */
  wholeView: () => Promise<HTMLElement>;
  onClose: () => void;
}

export function ShareDialog({ workspace, data, plan, profile, wholeView, onClose }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [withData, setWithData] = useState(false);
  const [message, say] = useState("");
  const attempt = (action: () => Promise<unknown>) => (): void =>
    void action().catch((error: Error) => say(error.message));
  useEffect(() => dialog.current?.showModal(), []);
  const make = useCallback(async () => {
    const contents = await forLink(workspace, data, withData, plan, profile);
    return { fragment: await toFragment(contents), missing: contents.missing, withData };
  }, [workspace, data, withData, plan, profile]);
  const { answer } = useAnswer(make, say, 0);
  // A link with data must never stand beside an empty box, however late it is made.
  const link = answer?.withData === withData ? answer : undefined;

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
  const saveArchive = async (): Promise<void> =>
    download("hopscotch.zip", await (await import("./archive.js")).toArchive({ ...workspace, profile }, data));
  const hasSmallData = Object.values(data).some(({ size }) => size <= MAX_DATA_BYTES);

  return (
    <dialog ref={dialog} onClose={onClose} aria-label="Share">
      <h2>Link</h2>
      <p class="remark">
        It holds the scripts, arguments, switches and this view{profile && ", with the measured profile"}. Opening it
        runs nothing.
      </p>
      {link && (
        <div class="row">
          <input readOnly aria-label="Link" value={address("")} onFocus={(event) => event.currentTarget.select()} />
          <button type="button" class="primary" onClick={copy(address(""), "Link")}>
            Copy link
          </button>
          <button type="button" onClick={copy(frame, "Frame")}>
            Copy as a frame
          </button>
        </div>
      )}
      {hasSmallData && (
        <label>
          <input type="checkbox" checked={withData} onChange={() => setWithData(!withData)} /> Include my data files of
          up to {bytes(MAX_DATA_BYTES)}
        </label>
      )}
      {Object.entries(link?.missing ?? {}).map(([file, metadata]) => (
        <p key={file}>
          <code>{file}</code> is left out.{" "}
          {metadata.includes("rows")
            ? "Its dimensions travel, so the plan still shows."
            : "Its dimensions are not known."}
        </p>
      ))}
      <h2>Export</h2>
      <div class="row">
        This view as
        {exports.map(([title, action]) => (
          <button type="button" key={title} onClick={attempt(action)}>
            {title}
          </button>
        ))}
      </div>
      <div class="row">
        Everything, with all data, as
        <button type="button" onClick={attempt(saveArchive)}>
          Zip
        </button>
        <span class="remark">Drop it on the page to open it again.</span>
      </div>
      <form method="dialog" class="row">
        <output class="remark">{message}</output>
        <button type="submit">Close</button>
      </form>
    </dialog>
  );
}
