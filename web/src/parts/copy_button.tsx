import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./icon";

/** `navigator.clipboard` is missing where a ticket system serves the report without HTTPS. */
function copyBySelection(text: string): boolean {
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const is_copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return is_copied;
}

export function CopyButton({ text, what }: { text: string; what: string }): JSX.Element {
  const [label, setLabel] = useState<"Copy" | "Copied" | "Not copied">("Copy");
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setLabel("Copied");
    } catch {
      setLabel(copyBySelection(text) ? "Copied" : "Not copied");
    }
    setTimeout(() => setLabel("Copy"), 2000);
  };
  return (
    <button class="quiet copy" aria-label={`Copy ${what}`} onClick={copy}>
      <Icon name={label === "Copied" ? "check" : "copy"} />
      <span aria-live="polite">{label}</span>
    </button>
  );
}
