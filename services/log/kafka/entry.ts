import { crc32 } from 'node:zlib';
import type { IHeaders, Message } from 'kafkajs';
import type { Position } from '../../kube/index.js';
import { Block } from '../block.js';
import { DamagedLogError, NewerFormatError } from '../errors.js';
import { decompress } from '../packing.js';
import type { LogRecord } from '../record.js';
import type { Sealed } from '../sqlite-log.js';

const FORMAT = 1;
const FORMAT_HEADER = 'cluster-twin-format';
const PART_HEADER = 'cluster-twin-part';
const CHECKSUM_HEADER = 'cluster-twin-crc32';

/** Where a baseline begins in the topic, and the clock there. */
export interface BaselineMark {
  readonly offset: number;
  readonly timeMs: number;
}

export interface RecordsBody {
  readonly type: 'RECORDS';
  /** Chosen by the first writer. It tells a topic from one that was made again under its name. */
  readonly logId: string;
  readonly resumeVersions?: Readonly<Record<string, string>>;
}

export interface BaselineBody {
  readonly type: 'BASELINE';
  readonly logId: string;
  readonly position: Position;
  readonly resumeVersions: Readonly<Record<string, string>>;
  readonly digests: readonly string[];
  /** How many SURVIVORS entries follow. */
  readonly pieces: number;
  /** The baselines before it that the topic still holds, oldest first. */
  readonly earlier: readonly BaselineMark[];
}

/** A CLAIM says that a writer takes over. A PROBE only marks a place, up to which its writer then reads. */
export type Body = RecordsBody | BaselineBody | { readonly type: 'SURVIVORS' | 'CLAIM' | 'PROBE' };

/** `write` counts the transactions of the process `writer`. */
export type EntryHead = Body & { readonly cluster: string; readonly writer: string; readonly write: number };

/** The unit of a topic: a line of JSON and perhaps a compressed block, cut into as many messages as it takes. */
export interface TopicEntry {
  readonly head: EntryHead;
  readonly data: Buffer;
  readonly offset: number;
  readonly nextOffset: number;
}

export function messagesOf(head: EntryHead, data: Buffer | undefined, partBytes: number): Message[] {
  const bytes = Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), data ?? Buffer.alloc(0)]);
  const parts = Math.ceil(bytes.length / partBytes);
  const checksum = String(crc32(bytes));
  return Array.from({ length: parts }, (_, part) => ({
    value: bytes.subarray(part * partBytes, (part + 1) * partBytes),
    headers: { [FORMAT_HEADER]: String(FORMAT), [PART_HEADER]: `${part + 1}/${parts}`, [CHECKSUM_HEADER]: checksum },
  }));
}

/** Undefined for an entry without records. */
export function sealedIn({ data }: TopicEntry): Sealed | undefined {
  if (data.length === 0) return undefined;
  const block = new Block(decompress(data));
  return { records: block.read(0, Number.POSITIVE_INFINITY), block, packed: { checksum: crc32(data), data } };
}

export function recordsIn(entry: TopicEntry): readonly LogRecord[] {
  return sealedIn(entry)?.records ?? [];
}

/** Joins committed messages into entries. It may start anywhere: the rest of an entry that began earlier is passed over. */
export class EntryJoiner {
  private parts: Buffer[] = [];
  private firstOffset = 0;

  constructor(private readonly topic: string) {}

  add(offset: number, value: Buffer | null, headers: IHeaders): TopicEntry | undefined {
    const format = Number(headers[FORMAT_HEADER]?.toString());
    if (format > FORMAT) throw new NewerFormatError(`The Kafka topic ${this.topic}`, format, FORMAT);
    // Someone else's message. Sequences show whether anything of ours is missing.
    if (format !== FORMAT || !value) return undefined;
    const [part, parts] = String(headers[PART_HEADER]).split('/').map(Number);
    if (part === 1) {
      this.parts = [];
      this.firstOffset = offset;
    }
    if (part !== this.parts.length + 1) return undefined;
    if (this.parts.push(value) !== parts) return undefined;
    const bytes = Buffer.concat(this.parts.splice(0));
    if (String(crc32(bytes)) !== String(headers[CHECKSUM_HEADER])) {
      throw new DamagedLogError(`in the Kafka topic ${this.topic}`, `offset ${offset} fails its checksum`);
    }
    const headEnd = bytes.indexOf('\n');
    const head: EntryHead = JSON.parse(bytes.toString('utf8', 0, headEnd));
    return { head, data: bytes.subarray(headEnd + 1), offset: this.firstOffset, nextOffset: offset + 1 };
  }
}
