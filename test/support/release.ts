import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { scratchFolder } from './twin.js';

export const releasedPath = (name: string) =>
  fileURLToPath(new URL(`../data/release-1d69ba6/${name}`, import.meta.url));

export function releasedText(name: string): string {
  const bytes = readFileSync(releasedPath(name));
  return (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
}

/** A fresh copy of the data folder that release 1d69ba6 wrote, with the clusters `drain` and `everyday`. */
export function releasedDataFolder(): string {
  const folder = scratchFolder();
  for (const cluster of readdirSync(releasedPath('data'))) {
    mkdirSync(join(folder, cluster));
    for (const file of ['log.sqlite', 'history.sqlite'])
      writeFileSync(join(folder, cluster, file), gunzipSync(readFileSync(releasedPath(`data/${cluster}/${file}.gz`))));
  }
  return folder;
}
