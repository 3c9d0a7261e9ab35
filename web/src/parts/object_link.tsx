import type { ComponentChildren, JSX } from "preact";
import { useScope } from "../scope";

/** Leads to the object in the explorer, and is plain text in a report. */
export function ObjectLink({ address, children }: { address: string; children?: ComponentChildren }): JSX.Element {
  const { page, href } = useScope();
  const text = children ?? address;
  return page.is_explorer ? <a href={href("heap/object", { object: address })}>{text}</a> : <>{text}</>;
}
