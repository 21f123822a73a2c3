import { createReadStream, type Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { compareText, InputError, messageOf } from '../../../kube/index.js';
import { FileError } from '../errors.js';
import type { Tally } from '../tally.js';
import { type Bytes, CHUNK_BYTES } from './bytes.js';
import { Unpacker, type Visit } from './unpack.js';

export interface Progress {
  readonly readBytes: number;
  /** Unknown when an input is a pipe. */
  readonly totalBytes?: number;
}

interface DiskFile {
  readonly path: string;
  readonly named: boolean;
  readonly sizeBytes?: number;
}

function unreadable(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return 'there is no such file or folder';
  return code === 'EACCES' ? 'you may not read it' : `it cannot be read (${messageOf(error)})`;
}

async function* readable(stream: Bytes): AsyncGenerator<Buffer> {
  try {
    yield* stream;
  } catch (error) {
    throw new InputError(unreadable(error));
  }
}

async function atPath<Result>(path: string, call: Promise<Result>): Promise<Result> {
  try {
    return await call;
  } catch (error) {
    throw new FileError(path, undefined, unreadable(error));
  }
}

/** Every file behind the paths of one import. `-` is the standard input. */
export class Inputs {
  private readonly open: Set<Readable> = new Set();

  constructor(
    private readonly tally: Tally,
    private readonly stdin: () => Bytes,
    private readonly onProgress?: (progress: Progress) => void,
  ) {}

  async visit(paths: readonly string[], visit: Visit): Promise<void> {
    const files: DiskFile[] = [];
    for (const path of new Set(paths)) {
      const stats = path === '-' ? undefined : await atPath(path, stat(path));
      if (stats?.isDirectory()) await this.collect(path, files);
      else files.push({ path, named: true, sizeBytes: stats?.isFile() ? stats.size : undefined });
    }
    const totalBytes = files.reduce((sum, { sizeBytes }) => sum + (sizeBytes ?? Number.NaN), 0) || undefined;
    let readBytes = 0;
    const count = (bytes: number): void => {
      readBytes += bytes;
      this.onProgress?.({ readBytes, totalBytes });
    };
    for (const file of files) await this.read(file, new Unpacker(visit, count));
  }

  close(): void {
    for (const stream of this.open) stream.destroy();
  }

  private async read({ path, named, sizeBytes }: DiskFile, unpacker: Unpacker): Promise<void> {
    if (path === '-') {
      const stdin = this.stdin();
      if (stdin instanceof Readable) this.open.add(stdin);
      await unpacker.read({ name: 'stdin', named }, readable(stdin));
      return;
    }
    const stream = createReadStream(path, { highWaterMark: CHUNK_BYTES });
    this.open.add(stream);
    const place = { name: path, named, path: sizeBytes === undefined ? undefined : path };
    if (await unpacker.read(place, readable(stream))) return;
    stream.destroy();
    this.open.delete(stream);
  }

  private async collect(folder: string, files: DiskFile[]): Promise<void> {
    const entries = await atPath(folder, readdir(folder, { withFileTypes: true }));
    for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) {
        if (entry.name !== '.git') await this.collect(path, files);
        continue;
      }
      // A link to a folder is not followed: it may lead back here.
      const stats: Stats | undefined = await stat(path).catch(() => undefined);
      if (stats?.isFile() && stats.size > 0) files.push({ path, named: false, sizeBytes: stats.size });
      else this.tally.passOver('file', 'no Kubernetes objects', path);
    }
  }
}
