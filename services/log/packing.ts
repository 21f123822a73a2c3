import { promisify } from 'node:util';
import {
  type BrotliOptions,
  brotliCompress,
  brotliCompressSync,
  brotliDecompressSync,
  constants,
  crc32,
} from 'node:zlib';

/** Compressed bytes, and their CRC-32. */
export interface Packed {
  readonly checksum: number;
  readonly data: Buffer;
}

const PACKING: BrotliOptions = {
  // One turn on the thread pool is then enough for a segment, however busy the main thread is.
  chunkSize: 256 * 1024,
  // Of the benchmark's 218 MB, quality 1 leaves 6.5 MB in 0.4 s, 4 leaves 4.9 MB in 1.6 s, and 5 leaves 4.3 MB in 2.1 s.
  params: { [constants.BROTLI_PARAM_QUALITY]: 4, [constants.BROTLI_PARAM_LGWIN]: 21 },
};
/** A whole block comes out in one piece. */
const MOST_CHUNK_BYTES = 1152 * 1024;

const compress = promisify(brotliCompress);

/** Works on the thread pool. */
export async function pack(bytes: Buffer): Promise<Packed> {
  const data = await compress(bytes, PACKING);
  return { checksum: crc32(data), data };
}

export function packNow(bytes: Buffer): Packed {
  const data = brotliCompressSync(bytes, PACKING);
  return { checksum: crc32(data), data };
}

/** Undefined when the bytes are not those that were packed. */
export function unpack({ checksum, data }: Packed): Buffer | undefined {
  return Buffer.isBuffer(data) && crc32(data) === checksum ? decompress(data) : undefined;
}

export function decompress(data: Buffer): Buffer {
  return brotliDecompressSync(data, { chunkSize: Math.min(data.length * 64, MOST_CHUNK_BYTES) + 1024 });
}
