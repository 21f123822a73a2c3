import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { crc32, deflateRawSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { type ImportOptions, importPaths } from '../../services/ingester/index.js';
import { IN_MEMORY, recordsOf, SqliteLog } from '../../services/log/index.js';
import { scratchFolder, twinOfLog } from '../support/twin.js';

export type Files = Record<string, string | Buffer | object>;
type Options = Omit<ImportOptions, 'open'>;

export const START_MS = Date.parse('2026-03-01T00:00:00Z');
export const at = (seconds: number) => new Date(START_MS + seconds * 1000).toISOString();
export const labPath = (name: string) => fileURLToPath(new URL(`../data/dumps/${name}`, import.meta.url));
export const caseText = (name: string) => readFileSync(new URL(`../data/cases/${name}`, import.meta.url), 'utf8');
export const labText = (name: string) => readFileSync(labPath(name), 'utf8');
export const jsonLines = (lines: readonly unknown[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');
export const list = (items: readonly object[]) => ({ apiVersion: 'v1', items, kind: 'List', metadata: {} });

export function pod(
  name: string,
  { namespace = 'shop', nodeName = 'n1', version = 1, seconds = 0, metadata = {} }: any = {},
): any {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name,
      namespace,
      uid: `uid-${name}`,
      resourceVersion: `${version}`,
      creationTimestamp: at(0),
      ...metadata,
    },
    spec: { nodeName: nodeName ?? undefined, containers: [{ name: 'main', resources: { requests: { cpu: '100m' } } }] },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: at(seconds) }] },
  };
}

export function node(name: string, { version = 1, seconds = 0 } = {}): any {
  const ready = { type: 'Ready', status: 'True', lastHeartbeatTime: at(seconds), lastTransitionTime: at(0) };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, uid: `uid-${name}`, resourceVersion: `${version}`, creationTimestamp: at(0) },
    status: { allocatable: { cpu: '4', memory: '8Gi', pods: '110' }, conditions: [ready] },
  };
}

export function lease(name: string, seconds: number): any {
  const metadata = { name, namespace: 'kube-node-lease' };
  return { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata, spec: { renewTime: at(seconds) } };
}

function bytesOf(content: Files[string]): Buffer {
  if (Buffer.isBuffer(content)) return content;
  return Buffer.from(typeof content === 'string' ? content : JSON.stringify(content, null, 2));
}

export function folderOf(files: Files): string {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytesOf(content));
  }
  return folder;
}

export function tarOf(files: Files): Promise<Buffer> {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, bytesOf(content));
  archive.finalize();
  return buffer(archive as any);
}

function littleEndian(...fields: [bytes: number, value: number][]): Buffer {
  return Buffer.concat(
    fields.map(([bytes, value]) => {
      const field = Buffer.alloc(Math.max(bytes, 4));
      field.writeUInt32LE(value);
      return field.subarray(0, bytes);
    }),
  );
}

export function zipOf(files: Files): Buffer {
  const members: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, plain] = [Buffer.from(path), bytesOf(content)];
    const packed = deflateRawSync(plain);
    const common = littleEndian(
      [2, 20],
      [2, 0],
      [2, 8],
      [4, 0],
      [4, crc32(plain)],
      [4, packed.length],
      [4, plain.length],
      [4, name.length],
    );
    directory.push(littleEndian([4, 0x02014b50], [2, 20]), common, littleEndian([10, 0], [4, offset]), name);
    members.push(Buffer.concat([littleEndian([4, 0x04034b50]), common, name, packed]));
    offset += members.at(-1)!.length;
  }
  const central = Buffer.concat(directory);
  const count = members.length;
  const end = littleEndian([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, central.length], [4, offset], [2, 0]);
  return Buffer.concat([...members, central, end]);
}

/** Logs in memory, and imports into them. */
export class Store {
  readonly logs = new Map<string, SqliteLog>();

  log(cluster = 'default'): SqliteLog {
    if (!this.logs.has(cluster)) this.logs.set(cluster, SqliteLog.open(IN_MEMORY, cluster));
    return this.logs.get(cluster)!;
  }

  paths(paths: string[], options: Options = {}) {
    return importPaths(paths, { ...options, open: (cluster) => ({ log: this.log(cluster) }) });
  }

  /** Each file is named in the call. */
  files(files: Files, options?: Options) {
    const folder = folderOf(files);
    return this.paths(
      Object.keys(files).map((name) => join(folder, name)),
      options,
    );
  }

  stdin(content: Files[string], options?: Options, chunkBytes = 65_536) {
    const bytes = bytesOf(content);
    async function* stdin() {
      for (let from = 0; from < bytes.length; from += chunkBytes) yield bytes.subarray(from, from + chunkBytes);
    }
    return this.paths(['-'], { ...options, stdin: stdin() });
  }

  records(cluster?: string): any[] {
    return [...recordsOf(this.log(cluster))];
  }

  /** `ADDED web-1`, for the changes to one kind. */
  changes(kind = 'Pod'): string[] {
    return this.records().flatMap(({ type, object }) =>
      object?.kind === kind ? `${type} ${object.metadata.name}` : [],
    );
  }

  alive(kind = 'Pod', cluster?: string): string[] {
    return this.log(cluster)
      .knownOf(kind)
      .map(({ name }) => name)
      .sort();
  }

  async ask(fields: string, time?: string): Promise<any> {
    const twin = await twinOfLog(this.log());
    return (await twin.query(`query($at: At) { cluster(at: $at) { ${fields} } }`, { at: time && { time } })).cluster;
  }
}

export async function storeOf(content: Files[string], options?: Options): Promise<Store> {
  const store = new Store();
  await store.stdin(content, options);
  return store;
}
