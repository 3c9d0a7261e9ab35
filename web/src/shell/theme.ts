import { useLayoutEffect, useState } from "preact/hooks";
import type { Theme } from "../scope";

const storage_key = "culprit-theme";
const prefers_dark = matchMedia("screen and (prefers-color-scheme: dark)");

// A sandboxed attachment has no storage, and then the choice lasts until the page is closed.
function storedTheme(): Theme | null {
  try {
    const stored = localStorage.getItem(storage_key);
    return stored === "light" || stored === "dark" ? stored : null;
  } catch {
    return null;
  }
}

function storeTheme(theme: Theme): void {
  try {
    localStorage.setItem(storage_key, theme);
  } catch {}
}

/** Follows the system until the reader chooses. */
export function useTheme(): [theme: Theme, toggle: () => void] {
  const [chosen, setChosen] = useState(storedTheme);
  const [is_system_dark, setSystemDark] = useState(prefers_dark.matches);
  useLayoutEffect(() => prefers_dark.addEventListener("change", (event) => setSystemDark(event.matches)), []);
  const theme = chosen ?? (is_system_dark ? "dark" : "light");
  // Not in an effect: those of the charts, which read the colours, would run first.
  document.documentElement.dataset.theme = theme;
  const toggle = (): void => {
    const other = theme === "dark" ? "light" : "dark";
    storeTheme(other);
    setChosen(other);
  };
  return [theme, toggle];
}
