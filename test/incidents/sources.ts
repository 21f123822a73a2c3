import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { importPaths } from '../../services/ingester/index.js';
import { IN_MEMORY, SqliteLog } from '../../services/log/index.js';
import { historyOfLines, historyOfLog, linesOf } from '../support/history.js';

export const qualified = (pod?: { namespace: string; name: string }) => pod && `${pod.namespace}/${pod.name}`;

/** A recording as a poorer source would give it. */
export function historyWithout(recording: string, ...kinds: string[]) {
  return historyOfLines(linesOf(recording).filter(({ object }) => !kinds.includes(object.kind)));
}

/** As Kubernetes before 1.26 would have written it: no pod says why it goes. */
export function historyWithoutDisruptionTarget(recording: string) {
  const lines = linesOf(recording);
  for (const { status } of lines.map(({ object }) => object).filter(({ kind }) => kind === 'Pod'))
    status.conditions = status.conditions?.filter(({ type }: any) => type !== 'DisruptionTarget');
  return historyOfLines(lines);
}

async function historyOfPath(path: string, timeMs?: number) {
  const log = SqliteLog.open(IN_MEMORY, 'test');
  await importPaths([path], { open: () => ({ log }), cluster: 'test', timeMs });
  return historyOfLog(log);
}

export function historyOfAuditLog() {
  return historyOfPath(new URL('../data/dumps/rolling-drain.audit.log.gz', import.meta.url).pathname);
}

/** What `kubectl get -o json` would have printed at a moment of a recording. */
export async function snapshotOf(recording: string, time: string) {
  const objects = new Map<string, any>();
  for (const line of linesOf(recording).filter(
    (each) => each.time <= time && !/Lease|Metrics/.test(each.object.kind),
  )) {
    if (line.type === 'DELETED') objects.delete(line.object.metadata.uid);
    else objects.set(line.object.metadata.uid, line.object);
  }
  const folder = mkdtempSync(join(tmpdir(), 'twin-snapshot-'));
  try {
    const path = join(folder, 'all.json');
    writeFileSync(path, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [...objects.values()] }));
    return await historyOfPath(path, Date.parse(time));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
