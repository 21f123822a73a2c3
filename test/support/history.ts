import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { DEFAULT_THRESHOLDS, type Thresholds } from '../../services/analysis/index.js';
import { importLines } from '../../services/ingester/index.js';
import { IN_MEMORY, type LogReader, SqliteLog } from '../../services/log/index.js';
import { Projector, type RecordedHistory } from '../../services/projector/index.js';

export const RECORDINGS = [
  'anti-affinity-ignored',
  'autoscaled',
  'healthy',
  'memory-pressure',
  'new-node',
  'oom',
  'preemption-chain',
  'rolling-drain',
  'stuck-terminating',
  'zone-outage',
];

/** What `twin demo` serves: those, and everyday faults among harmless edits. */
export const DEMO = [...RECORDINGS, 'everyday'].sort();

interface Options {
  cluster?: string;
  thresholds?: Partial<Thresholds>;
}

export function recordingPath(name: string): string {
  return new URL(`../../demo/${name}.jsonl.gz`, import.meta.url).pathname;
}

/** A fresh copy each time, so a test may edit it. */
export function linesOf(name: string): any[] {
  const text = gunzipSync(readFileSync(recordingPath(name))).toString();
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

export function truthOf(name: string): any {
  return JSON.parse(readFileSync(new URL(`../data/truth/${name}.truth.json`, import.meta.url), 'utf8'));
}

export async function logOfLines(lines: readonly any[], cluster = 'test'): Promise<SqliteLog> {
  const log = SqliteLog.open(IN_MEMORY, cluster);
  // Through JSON, as from a file: the import edits objects in place, and scripts share them between lines.
  await importLines(JSON.parse(JSON.stringify(lines)), log);
  return log;
}

/** In memory, not yet caught up. A fault that production would only warn of fails the test. */
export function projectorOf(
  log: LogReader,
  { cluster = 'test', thresholds }: Options = {},
  path = IN_MEMORY,
): Projector {
  return Projector.open({
    path,
    cluster,
    log,
    thresholds: { ...DEFAULT_THRESHOLDS, ...thresholds } as Thresholds,
    onFault: (error) => {
      throw error;
    },
  });
}

/** A fresh fold of the whole log: what a rebuild gives. */
export function historyOfLog(log: LogReader, options: Options = {}): RecordedHistory {
  const projector = projectorOf(log, options);
  projector.catchUp();
  return projector.head()!;
}

export async function historyOfLines(lines: readonly any[], options: Options = {}): Promise<RecordedHistory> {
  return historyOfLog(await logOfLines(lines, options.cluster), options);
}

export function historyOfRecording(name: string, options: Options = {}): Promise<RecordedHistory> {
  return historyOfLines(linesOf(name), { cluster: name, ...options });
}

/** The history as of an RFC 3339 time, such as a checkpoint's. */
export function atTime(history: RecordedHistory, time: string | number): RecordedHistory {
  return history.at(history.positionAt(new Date(time).getTime())!.sequence);
}
