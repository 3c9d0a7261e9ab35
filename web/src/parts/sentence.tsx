import type { JSX } from "preact";
import { longest_unbroken, Name } from "./name";

/** Names stand between backticks. */
export function Sentence({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text.split(/`([^`]*)`/).map((part, index) =>
        index % 2 ? (
          <code class={part.length <= longest_unbroken ? "short" : ""}>
            <Name text={part} />
          </code>
        ) : (
          part
        ),
      )}
    </>
  );
}
