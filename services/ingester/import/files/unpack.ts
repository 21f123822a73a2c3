import { createGunzip } from 'node:zlib';
import { formatBytes, InputError, messageOf } from '../../../kube/index.js';
import { FileError } from '../errors.js';
import { EXPANSION_ALLOWANCE_BYTES, MOST_EXPANSION, MOST_HELD_ZIP_BYTES, MOST_PACKING_LAYERS } from '../limits.js';
import { type Bytes, CHUNK_BYTES, Member, observed, peek, through } from './bytes.js';

export interface InputFile {
  /** The path, continued into any archive: `bundle.tar.gz/cluster-resources/nodes.json`. */
  readonly name: string;
  /** Given by the user, and not just found in a folder or an archive. */
  readonly named: boolean;
  readonly head: Buffer;
  readonly bytes: Bytes;
}

/** Resolves to whether the file will be read further after it returns. */
export type Visit = (file: InputFile) => Promise<boolean>;

interface Place extends Pick<InputFile, 'name' | 'named'> {
  readonly layers: number;
  /** Set while the bytes are those of a file on disk. */
  readonly path?: string;
}

function hasMagic(head: Buffer, magic: string, offset: number = 0): boolean {
  return head.toString('latin1', offset, offset + magic.length) === magic;
}

/** The libraries' own words for a damaged archive are short, and say nothing of what was being read. */
async function* explained<Item>(items: AsyncIterable<Item>, format: string): AsyncGenerator<Item> {
  try {
    yield* items;
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`the ${format} data is cut off or damaged (${messageOf(error)})`);
  }
}

async function held(bytes: Bytes): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of bytes) {
    length += chunk.length;
    if (length > MOST_HELD_ZIP_BYTES) {
      throw new InputError(`a zip archive over ${formatBytes(MOST_HELD_ZIP_BYTES)} must be given as a file of its own`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

type Entry = readonly [name: string, bytes: Bytes];

async function* tarEntries(bytes: Bytes): AsyncGenerator<Entry> {
  const [{ extract }, { pipeline }] = await Promise.all([import('tar-stream'), import('node:stream/promises')]);
  const archive = extract();
  pipeline(bytes, archive).catch(() => undefined);
  for await (const entry of archive) {
    if (entry.header.type === 'file') yield [entry.header.name, entry as Bytes];
    else entry.resume();
  }
}

/** Takes one input apart as a stream, whatever its names say. Nothing is written to disk. */
export class Unpacker {
  /** What the input itself has given so far. */
  packedBytes: number = 0;
  private unpackedBytes: number = 0;

  constructor(
    private readonly visit: Visit,
    private readonly onPacked: (count: number) => void,
  ) {}

  read(place: Omit<Place, 'layers'>, bytes: Bytes): Promise<boolean> {
    const counted = observed(bytes, (chunk) => this.countPacked(chunk.length));
    return this.unpack({ ...place, layers: 0 }, counted);
  }

  private async unpack(place: Place, bytes: Bytes): Promise<boolean> {
    const { name, named, layers } = place;
    try {
      if (layers > MOST_PACKING_LAYERS)
        throw new InputError(`it is packed more than ${MOST_PACKING_LAYERS} layers deep`);
      const { head, all } = await peek(bytes);
      if (hasMagic(head, '\x1f\x8b\x08')) {
        const inflated = explained(through(all, createGunzip({ chunkSize: CHUNK_BYTES })), 'gzip');
        return await this.unpack({ name, named, layers: layers + 1 }, this.limited(inflated));
      }
      if (hasMagic(head, 'ustar', 257) && head.includes(0)) return await this.unpackEach(place, tarEntries(all), 'tar');
      if (hasMagic(head, 'PK\x03\x04')) return await this.unpackEach(place, this.zipEntries(place.path ?? all), 'zip');
      return await this.visit({ name, named, head, bytes: all });
    } catch (error) {
      throw error instanceof InputError && !(error instanceof FileError)
        ? new FileError(name, undefined, error.message)
        : error;
    }
  }

  private async unpackEach(archive: Place, entries: AsyncIterable<Entry>, format: string): Promise<boolean> {
    for await (const [path, bytes] of explained(entries, format)) {
      const member = new Member(explained(bytes, format));
      const name = `${archive.name}/${path.replace(/^\.?\//, '')}`;
      await member.release(await this.unpack({ name, named: false, layers: archive.layers + 1 }, member.bytes()));
    }
    return false;
  }

  private async *zipEntries(source: string | Bytes): AsyncGenerator<Entry> {
    const yauzl = (await import('yauzl')).default;
    const isOnDisk = typeof source === 'string';
    const archive = await (isOnDisk ? yauzl.openPromise(source) : yauzl.fromBufferPromise(await held(source)));
    const sizeBytes = archive.fileSize;
    for await (const entry of archive.eachEntry()) {
      // Members may overlap, and must not earn an allowance twice for the same bytes.
      if (isOnDisk) this.countPacked(Math.min(entry.compressedSize, Math.max(sizeBytes - this.packedBytes, 0)));
      if (!entry.fileName.endsWith('/'))
        yield [entry.fileName, this.limited(await archive.openReadStreamPromise(entry))];
    }
  }

  private countPacked(count: number): void {
    this.packedBytes += count;
    this.onPacked(count);
  }

  private limited(bytes: Bytes): Bytes {
    return observed(bytes, (chunk) => {
      this.unpackedBytes += chunk.length;
      if (this.unpackedBytes <= EXPANSION_ALLOWANCE_BYTES + MOST_EXPANSION * this.packedBytes) return;
      throw new InputError(
        `it expands past the limit of ${MOST_EXPANSION} times its size; unpack it yourself if you trust it`,
      );
    });
  }
}
