import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { importIntoFolder } from '../importing.js';
import { type Launch, launch } from './launch.js';

const RECORDINGS_FOLDER = fileURLToPath(new URL('../../../demo', import.meta.url));
const RECORDING_SUFFIX = '.jsonl.gz';

/** Imports into a temporary folder, so that the demo never mixes with real data and leaves nothing behind. */
export async function serveDemo(options: Launch['options'], preface: string = ''): Promise<void> {
  const dataPath = mkdtempSync(join(tmpdir(), 'twin-demo-'));
  try {
    const files = readdirSync(RECORDINGS_FOLDER).filter((file) => file.endsWith(RECORDING_SUFFIX));
    const names = files.map((file) => file.slice(0, -RECORDING_SUFFIX.length)).sort();
    for (const cluster of names)
      await importIntoFolder([join(RECORDINGS_FOLDER, `${cluster}${RECORDING_SUFFIX}`)], dataPath, { cluster });
    await launch({
      options,
      writing: { dataPath, source: { type: 'none' }, retention: {}, alerting: {} },
      headline: `${preface}Serving the demo: ${names.length} recorded incidents, one cluster each (${names.join(', ')}).`,
    });
  } finally {
    rmSync(dataPath, { recursive: true, force: true });
  }
}
