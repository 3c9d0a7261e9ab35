// Adds evidence to the explorer, from a file chooser or from files dropped anywhere on the page.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ask, messageOf } from "../api";
import type { Pending } from "../page";
import { Icon } from "../parts/icon";
import { Status } from "../parts/status";
import { queryString } from "../route";

const piece_bytes = 4 << 20;

async function send(files: File[], report: (pending: Pending) => void): Promise<void> {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  let sent = 0;
  for (const file of files) {
    for (let offset = 0; offset === 0 || offset < file.size; offset += piece_bytes) {
      report({ doing: `sending ${file.name}`, share: sent / (total || 1) });
      const body = await file
        .slice(offset, offset + piece_bytes)
        .arrayBuffer()
        .catch(() => {
          throw new Error(`\`${file.name}\` cannot be read. If it is a folder, drop its files or an archive of it.`);
        });
      await ask(`api/upload${queryString({ name: file.name, size: file.size, offset })}`, { method: "POST", body });
      sent += body.byteLength;
    }
  }
  report({ doing: "reading the evidence", share: null });
  await ask("api/load", { method: "POST" }, report);
}

/** Whether files are being dragged over the page. */
function useDrop(onDrop: (files: File[]) => void): boolean {
  const [is_over, setOver] = useState(false);
  useLayoutEffect(() => {
    const listen = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") onDrop([...event.dataTransfer.files]);
    };
    const types = ["dragover", "dragleave", "drop"] as const;
    types.forEach((type) => addEventListener(type, listen));
    return () => types.forEach((type) => removeEventListener(type, listen));
  });
  return is_over;
}

export function Upload(): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [pending, setPending] = useState<Pending | null>(null);
  const [error, setError] = useState<string | null>(null);
  const add = async (files: File[]): Promise<void> => {
    if (pending || files.length === 0) return;
    setError(null);
    try {
      await send(files, setPending);
      location.reload();
    } catch (failure) {
      setPending(null);
      setError(messageOf(failure));
    }
  };
  const is_over = useDrop(add);
  const addChosen = ({ currentTarget }: JSX.TargetedEvent<HTMLInputElement>): void => {
    void add([...(currentTarget.files ?? [])]);
    // So that the same file can be chosen again after a failure.
    currentTarget.value = "";
  };
  return (
    <>
      <button class="quiet" disabled={pending !== null} onClick={() => input.current!.click()}>
        <Icon name="plus" />
        <span>Add evidence</span>
      </button>
      <input type="file" multiple hidden ref={input} onChange={addChosen} />
      {is_over && <div class="drop-target">Drop dumps, logs, recordings or archives to add them</div>}
      {(pending || error) && (
        <div class="toast">
          <b>{error ? "The upload failed" : "Adding evidence"}</b>
          <Status pending={pending} error={error} />
          {error && <button onClick={() => setError(null)}>Dismiss</button>}
        </div>
      )}
    </>
  );
}
