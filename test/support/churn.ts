import { createHash } from 'node:crypto';
import { isObjectChange, type LogRecord } from '../../services/log/index.js';

const CHURN_START_MS = Date.parse('2026-01-01T00:00:00Z');

/** Text that does not compress, the same for the same seed. */
export const noise = (seed: unknown, bytes: number) =>
  createHash('shake256', { outputLength: Math.ceil(bytes * 0.75) })
    .update(String(seed))
    .digest('base64');

/** A number from 0 up to 1, the same for the same seed. */
export const chance = (seed: unknown) => createHash('sha256').update(String(seed)).digest().readUInt32BE() / 2 ** 32;

/** Pods that come, change and go under names that are reused, one record a second. A longer one extends a shorter one. */
export function churn(count: number, { names = 40, bytes = 300 } = {}): LogRecord[] {
  const uids = new Map<string, string>();
  return Array.from({ length: count }, (_, index): LogRecord => {
    const position = { sequence: index + 1, timeMs: CHURN_START_MS + index * 1000 };
    if (index % 10 === 9) return { ...position, type: 'WATCHING' };
    const name = `pod-${Math.floor(chance(`name ${index}`) * names)}`;
    const type = !uids.has(name) ? 'ADDED' : chance(`end ${index}`) < 0.3 ? 'DELETED' : 'MODIFIED';
    const uid = uids.get(name) ?? `uid-${index}`;
    if (type === 'DELETED') uids.delete(name);
    else uids.set(name, uid);
    const metadata = { name, namespace: 'shop', uid, resourceVersion: String(index + 1) };
    const status = { phase: 'Running', message: `é${noise(index, bytes)}` };
    return { ...position, type, object: { kind: 'Pod', metadata, spec: { nodeName: `node-${index % 3}` }, status } };
  });
}

/** The last record of each object that these records leave alive, in order. */
export function alive(records: Iterable<LogRecord>) {
  const last = new Map<string, LogRecord & { object: any }>();
  for (const record of records) {
    if (!isObjectChange(record)) continue;
    const key = `${record.object.kind}/${record.object.metadata.namespace}/${record.object.metadata.name}`;
    last.delete(key);
    if (record.type !== 'DELETED') last.set(key, record);
  }
  return [...last.values()];
}

export async function appendInBatches(
  log: { append(records: LogRecord[]): Promise<void> },
  records: LogRecord[],
  size: number,
) {
  for (let start = 0; start < records.length; start += size) await log.append(records.slice(start, start + size));
}
