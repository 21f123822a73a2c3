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

/** Of a segment of 1 MiB, quality 2 leaves 26 kB in 2 ms, 4 leaves 22 kB in 8 ms, and 5 leaves 20 kB in 6 ms. */
const USUAL_QUALITY = 5;

function optionsFor(quality: number): BrotliOptions {
  return {
    // One turn on the thread pool is then enough for a segment, however busy the main thread is.
    chunkSize: 256 * 1024,
    params: { [constants.BROTLI_PARAM_QUALITY]: quality, [constants.BROTLI_PARAM_LGWIN]: 20 },
  };
}

/** A whole block comes out in one piece. */
const MOST_CHUNK_BYTES = 1152 * 1024;

const compress = promisify(brotliCompress);

/** Works on the thread pool. */
export async function pack(bytes: Buffer, quality: number = USUAL_QUALITY): Promise<Packed> {
  const data = await compress(bytes, optionsFor(quality));
  return { checksum: crc32(data), data };
}

export function packNow(bytes: Buffer, quality: number = USUAL_QUALITY): Packed {
  const data = brotliCompressSync(bytes, optionsFor(quality));
  return { checksum: crc32(data), data };
}

/** Undefined when the bytes are not those that were packed. */
export function unpack({ checksum, data }: Packed): Buffer | undefined {
  return Buffer.isBuffer(data) && crc32(data) === checksum ? decompress(data) : undefined;
}

export function decompress(data: Uint8Array): Buffer {
  return brotliDecompressSync(data, { chunkSize: Math.min(data.length * 64, MOST_CHUNK_BYTES) + 1024 });
}
