import { Store } from "../data/store";

export type Theme = "light" | "dark";

const KEY = "inquest-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): Theme => (prefersDark.matches ? "dark" : "light");

export const theme = new Store<Theme>(systemTheme());

/** Null where the browser forbids storage. */
function storage(): Storage | null {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

function show(chosen: Theme): void {
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}

export function applyTheme(): void {
  const stored = storage()?.getItem(KEY);
  show(stored === "light" || stored === "dark" ? stored : systemTheme());
  prefersDark.onchange = applyTheme;
}

/** Choosing the system's theme goes back to following the system. */
export function toggleTheme(): void {
  const next = theme.value === "dark" ? "light" : "dark";
  if (next === systemTheme()) storage()?.removeItem(KEY);
  else storage()?.setItem(KEY, next);
  show(next);
}
