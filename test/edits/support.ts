import { exportLines, Recorder, type RecorderOptions } from '../../services/ingester/index.js';
import { IN_MEMORY, type LogReader, recordsOf, SqliteLog } from '../../services/log/index.js';
import { historyOfLog } from '../support/history.js';

export const exportOf = (log: LogReader): any[] => Array.from(exportLines(log, 'test'), (line) => JSON.parse(line));

export const START_MS = Date.parse('2026-03-01T00:00:00Z');

/** An entry of managedFields that owns these paths. */
export function manager(name: string, second: number | undefined, ...paths: string[]) {
  const fieldsV1 = {};
  for (const path of paths)
    path.split(' ').reduce((set: any, key) => (set[key.includes(':') ? key : `f:${key}`] ??= {}), fieldsV1);
  const time = second === undefined ? undefined : new Date(START_MS + second * 1000).toISOString();
  return { manager: name, time, fieldsV1, ...(paths.includes('status') && { subresource: 'status' }) };
}

export function manifest(kind: string, name: string, body: object = {}, metadata: object = {}): any {
  return { kind, ...body, metadata: { name, namespace: 'shop', uid: `${kind}-${name}`, ...metadata } };
}

/** A recorder whose clock moves a second with each write. */
export class Desk {
  readonly log = SqliteLog.open(IN_MEMORY, 'test');
  recorder: Recorder;
  nowMs = START_MS;
  version = 0;

  constructor(private readonly options: RecorderOptions = {}) {
    this.recorder = new Recorder(this.log, options);
  }

  write(object: any, managedFields?: object[], { type = 'MODIFIED', ...details }: any = {}) {
    this.nowMs += 1000;
    const metadata = { ...object.metadata, resourceVersion: String(++this.version), managedFields };
    return this.recorder.change(this.nowMs, type, JSON.parse(JSON.stringify({ ...object, metadata })), details);
  }

  list(object: any, managedFields?: object[]) {
    return this.write(object, managedFields, { listed: true });
  }

  async restart(options = this.options) {
    await this.recorder.flush();
    this.recorder = new Recorder(this.log, options);
  }

  async records(): Promise<any[]> {
    await this.recorder.flush();
    return [...recordsOf(this.log)];
  }

  async history() {
    await this.recorder.flush();
    return historyOfLog(this.log);
  }

  /** Each edit as a line, oldest first. */
  async edits(): Promise<string[]> {
    return (await this.history())
      .editsIn(undefined)
      .map(({ subject, summary, actor, user }) => `${subject.name}: ${summary} [${[actor, user].filter(Boolean)}]`);
  }
}
