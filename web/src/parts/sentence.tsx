import type { JSX } from "preact";
import { Name } from "./name";

/** Names stand between backticks. */
export function Sentence({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text.split(/`([^`]*)`/).map((part, index) =>
        index % 2 ? (
          <code>
            <Name text={part} />
          </code>
        ) : (
          part
        ),
      )}
    </>
  );
}
