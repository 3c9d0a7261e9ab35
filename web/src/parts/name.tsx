import type { JSX } from "preact";

export const longest_unbroken = 28;

/** A long name from evidence, which wraps between its parts rather than inside a word. */
export function Name({ text }: { text: string }): JSX.Element {
  if (text.length <= longest_unbroken) return <>{text}</>;
  return <>{text.split(/(?<=\w\w)(?=[.$(/])/).map((part, index) => (index > 0 ? [<wbr />, part] : part))}</>;
}
