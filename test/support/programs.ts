import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The first of these names that is on PATH. */
export function programOnPath(names: readonly string[], debianPackage: string): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (found) return found;
  throw new Error(`${names[0]} is not on PATH. Install it with: apt-get install ${debianPackage}`);
}
