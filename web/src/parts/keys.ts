export type KeyActions = Record<string, (() => unknown) | undefined>;

/** Runs the action for the event's key, unless the key is part of one of the browser's shortcuts. */
export function handleKey(event: KeyboardEvent, actions: KeyActions): void {
  const action = actions[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}
