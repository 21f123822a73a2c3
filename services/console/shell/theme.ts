import { Store } from '../store.js';

type Theme = 'light' | 'dark';

const THEME_KEY = 'cluster-twin theme';
const prefersDark: MediaQueryList = matchMedia('(prefers-color-scheme: dark)');

function systemTheme(): Theme {
  return prefersDark.matches ? 'dark' : 'light';
}

export const theme: Store<Theme> = new Store(systemTheme());

function apply(): void {
  const chosen = localStorage.getItem(THEME_KEY);
  const now = chosen === 'light' || chosen === 'dark' ? chosen : systemTheme();
  document.documentElement.dataset.theme = now;
  theme.set(now);
}

/** Choosing what the system already has goes back to following the system. */
export function toggleTheme(): void {
  const next = theme.value === 'dark' ? 'light' : 'dark';
  if (next === systemTheme()) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, next);
  apply();
}

prefersDark.addEventListener('change', apply);
apply();
