import type { JSX } from "preact";
import { Name } from "./name";

const longest_unbroken = 28;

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
