import { pipeline, Readable, type Transform } from 'node:stream';
import { deflateRawSync, inflateRawSync } from 'node:zlib';

export type Bytes = AsyncIterable<Buffer>;

/** Text of over 128 KiB would get pages of its own from the system, for each chunk anew. */
export const CHUNK_BYTES: number = 120 * 1024;
/** UTF-8, unless a byte-order mark says otherwise. */
export const ENCODING = { transportLayerEncodingLabel: 'utf-8' } as const;
const HEAD_BYTES = 8192;

/** The first bytes, and then all of them again. */
export async function peek(bytes: Bytes): Promise<{ head: Buffer; all: Bytes }> {
  const iterator = bytes[Symbol.asyncIterator]();
  const chunks: Buffer[] = [];
  for (let length = 0; length < HEAD_BYTES; ) {
    const next = await iterator.next();
    if (next.done) break;
    chunks.push(next.value);
    length += next.value.length;
  }
  const first = Buffer.concat(chunks);
  async function* all(): AsyncGenerator<Buffer> {
    yield first;
    for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
  }
  return { head: first.subarray(0, HEAD_BYTES), all: all() };
}

export async function* observed(bytes: Bytes, observe: (chunk: Buffer) => void): AsyncGenerator<Buffer> {
  for await (const chunk of bytes) {
    observe(chunk);
    yield chunk;
  }
}

/** An error on either side comes out where the result is read. */
export function through<Stream extends Transform>(bytes: Bytes, transform: Stream): Stream {
  pipeline(Readable.from(bytes, { objectMode: false }), transform, () => undefined);
  return transform;
}

/**
 * A member of an archive, which can only be read in its turn. A recording in it is merged by time with files that come
 * later, so what its reader has not taken yet can be set aside, compressed, in memory.
 */
export class Member {
  private rest?: Promise<Buffer[]>;

  constructor(private readonly source: AsyncGenerator<Buffer>) {}

  async *bytes(): AsyncGenerator<Buffer> {
    while (!this.rest) {
      const next = await this.source.next();
      if (next.done) return;
      yield next.value;
    }
    for (const chunk of await this.rest) yield inflateRawSync(chunk);
  }

  async release(isStillRead: boolean): Promise<void> {
    this.rest = this.drain(isStillRead);
    await this.rest;
  }

  private async drain(keep: boolean): Promise<Buffer[]> {
    const chunks: Buffer[] = [];
    for await (const chunk of this.source) if (keep) chunks.push(Buffer.from(deflateRawSync(chunk, { level: 1 })));
    return chunks;
  }
}
