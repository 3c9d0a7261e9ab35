import type { JSX } from "preact";

/** A long name from evidence, which wraps between its parts rather than inside a word. */
export function Name({ text }: { text: string }): JSX.Element {
  return <>{text.split(/(?<=\w\w)(?=[.$(/])/).map((part, index) => (index > 0 ? [<wbr />, part] : part))}</>;
}
