import { createHash, type Hash } from 'node:crypto';
import { DecodeStream } from 'encoding-sniffer';
import { type Fields, InputError, isFields } from '../../kube/index.js';
import { auditTimeOf, type Request, requestOf } from './audit/request.js';
import { Sorter } from './audit/sorter.js';
import { auditEventIn, type Unwrapped } from './audit/wrappers.js';
import { describedNode } from './describe/node.js';
import { describedPod } from './describe/pod.js';
import { type Collection, Collector } from './dumps/collector.js';
import { LineError, located } from './errors.js';
import { ENCODING, observed, through } from './files/bytes.js';
import type { InputFile } from './files/unpack.js';
import { isChangeType, type Line, lineOf } from './interchange.js';
import { Scanner } from './text/scanner.js';
import type { Sink } from './text/sink.js';

/** One line of a recording or of an audit log. */
export interface TimedLine {
  readonly line: Line;
  readonly lineNumber: number;
  readonly request?: Request;
}

export const WITHOUT_BODIES = 'logged without bodies';
export const CUT_SHORT = 'audit events that were cut short';

const TABLE_HEADING = /^\s*(?:NAMESPACE\s+)?(?:NAME|LAST SEEN)\s+[A-Z][A-Z(-]+/;
const AUDIT_EVENT = /^.{0,1000}(?:"audit\.k8s\.io\/|"protoPayload")/;
const FIELD_OF_ITEM = /^ {2,}(?:- )?[a-z][\w./-]{0,200}:(?:\s|$)/;
const KUBECTL_ERROR = /^(?:Error from server|error: |Unable to connect to the server|The connection to the server)/;

export type Unusable = 'table' | 'description' | 'audit log';

/**
 * One file being read. Objects of dumps go straight to the collection. The lines of a recording or an audit log queue
 * here, a chunk at a time, to be merged with those of other files.
 */
export class Source implements Sink {
  readonly name: string;
  readonly formats: Set<string> = new Set();
  /** What it holds that cannot be used. */
  readonly unusable: Set<Unusable> = new Set();
  isByLine: boolean = false;
  isDone: boolean = false;

  private queue: TimedLine[] = [];
  private taken: number = 0;
  private readonly sorter: Sorter<TimedLine> = new Sorter();
  private auditedCluster?: string;
  private firstStrayLine?: number;
  private lastFieldLine?: number;
  private strayCount: number = 0;
  private isOnlyHashed: boolean = false;
  private readonly hash: Hash = createHash('sha256');
  private readonly texts: AsyncIterator<string>;
  private readonly scanner: Scanner = new Scanner(this);
  private readonly collector: Collector;

  constructor(
    { name, named, bytes }: InputFile,
    private readonly collection: Collection,
  ) {
    this.name = name;
    this.collector = new Collector(collection, name, named);
    const hashed = observed(bytes, (chunk) => this.hash.update(chunk));
    this.texts = through(hashed, new DecodeStream(ENCODING))[Symbol.asyncIterator]();
  }

  get next(): TimedLine | undefined {
    return this.queue[this.taken];
  }

  take(): void {
    this.taken++;
  }

  /** Reads on until there is a next moment, or to the end. */
  async fill(): Promise<void> {
    if (this.next) return;
    this.queue = [];
    this.taken = 0;
    try {
      while (!this.next && !this.isDone) {
        const text = await this.texts.next();
        if (text.done) this.finish();
        else if (!this.isOnlyHashed) this.scanner.feed(text.value);
      }
    } catch (error) {
      throw located(error, this.name, this.scanner.line);
    }
    const sorted = this.next || this.isOnlyHashed || this.formats.size === 0 ? undefined : this.sorter.takeOldest();
    if (sorted) this.queue.push(sorted);
  }

  /** Whether a fault so far could have cost an object. */
  get hasObjects(): boolean {
    return this.formats.size > 0 || this.collector.hasRecordedKinds;
  }

  /** From here on only its digest is of interest. */
  skipRest(): void {
    this.isOnlyHashed = true;
    this.taken = this.queue.length;
  }

  digest(): string {
    return this.hash.digest('hex');
  }

  value(value: unknown, line: number): void {
    if (!isFields(value)) return;
    const entries = value.events ?? value.records ?? value.logEvents;
    if (Array.isArray(value.items) || value.items === null || Array.isArray(entries)) {
      const items = value.items ?? entries;
      for (const item of Array.isArray(items) ? items : []) this.item(item, line, value);
      this.listEnd(value, line);
    } else if (!this.takesAsHistory(value, line)) {
      const { type, object } = value;
      if (!isFields(object)) this.collector.single(value, line);
      else if (isChangeType(type)) this.collector.single(object, line, type);
    }
  }

  item(value: unknown, line: number, head: Fields): void {
    if (!isFields(value) || !this.takesAsHistory(value, line)) this.collector.item(value, line, head);
  }

  listEnd(list: Fields, line: number): void {
    if (this.isByLine) return;
    this.collector.listEnd(list);
    if (this.lastFieldLine === line - 1) this.collector.lostTop();
  }

  description(lines: readonly string[], line: number): void {
    const node = describedNode(lines, line);
    const pod = node ? undefined : describedPod(lines, line);
    if (node) this.collector.node(node, line);
    if (pod) this.collector.pod(pod, line);
    if (node || pod) this.formats.add(`kubectl describe ${node ? 'nodes' : 'pods'}`);
    else {
      this.stray(lines[0] ?? '', line);
      if (lines.some((text) => text.startsWith('Labels:'))) this.unusable.add('description');
    }
  }

  stray(text: string, line: number): void {
    if (!this.isByLine && text.startsWith('==== START logs')) {
      this.collection.tally.passOver('section', 'logs of containers');
      return;
    }
    this.firstStrayLine ??= line;
    this.strayCount++;
    this.checkByLine();
    if (FIELD_OF_ITEM.test(text)) this.lastFieldLine = line;
    if (KUBECTL_ERROR.test(text)) this.collection.tally.quote(`${this.name}:${line}`, text);
    if (TABLE_HEADING.test(text)) this.unusable.add('table');
  }

  passesOverCut(text: string, line: number): boolean {
    const isAudit = this.formats.has('audit log') || this.unusable.has('audit log') || AUDIT_EVENT.test(text);
    if (isAudit) this.collection.tally.passOver('line', CUT_SHORT, `${this.name}:${line}`);
    return isAudit;
  }

  private finish(): void {
    this.isDone = true;
    if (this.isOnlyHashed) return;
    this.scanner.end();
    this.sorter.sort();
    if (this.collector.hasManifests) this.formats.add('objects as JSON or YAML');
    if (this.formats.size > 0 && this.strayCount > 0) {
      this.collection.tally.passOver('line', 'other text', `${this.name}:${this.firstStrayLine}`, this.strayCount);
    }
  }

  private checkByLine(): void {
    if (this.isByLine && this.firstStrayLine !== undefined)
      throw new LineError(this.firstStrayLine, 'this line is not JSON');
  }

  private takesAsHistory(value: Fields, lineNumber: number): boolean {
    try {
      const isRecorded = this.formats.has('recording') || ('time' in value && ('type' in value || 'object' in value));
      const event = isRecorded ? undefined : auditEventIn(value);
      if (!isRecorded && !event) {
        if (!this.isByLine) return false;
        this.collection.tally.passOver('line', 'not audit events', `${this.name}:${lineNumber}`);
        return true;
      }
      if (!this.isByLine && !event?.isUnordered) this.startHistory();
      if (event) this.takeAuditEvent(event, lineNumber);
      else {
        this.formats.add('recording');
        this.queue.push({ line: lineOf(value), lineNumber });
      }
      return true;
    } catch (error) {
      throw located(error, this.name, lineNumber);
    }
  }

  private startHistory(): void {
    const firstLine = this.collector.firstLine;
    if (firstLine !== undefined)
      throw new LineError(firstLine, 'this object has no "time", but later lines of the file do');
    this.isByLine = true;
    this.checkByLine();
  }

  private takeAuditEvent({ event, isUnordered, cluster }: Unwrapped, lineNumber: number): void {
    const { tally, choices } = this.collection;
    this.auditedCluster ??= cluster;
    if (cluster !== undefined && cluster !== this.auditedCluster) {
      throw new InputError('this export holds several clusters; filter it by resource.labels.cluster_name');
    }
    if (!event) {
      tally.passOver('line', CUT_SHORT, `${this.name}:${lineNumber}`);
      return;
    }
    const found = requestOf(event, choices);
    const request = found && 'verb' in found ? found : undefined;
    if (!found) tally.passOver('request', 'no change to a recorded object');
    else if ('lacking' in found) tally.passOver('request', WITHOUT_BODIES, found.lacking.slice(0, 63));
    if (request?.response || request?.subresource === 'status') {
      this.formats.add('audit log');
      this.unusable.delete('audit log');
    } else if (this.formats.size === 0) {
      // Until it has shown a body, the log is no proof that anything was being recorded.
      this.unusable.add('audit log');
      if (!request || !isUnordered) return;
    }
    const moment = { line: { timeMs: auditTimeOf(event) }, lineNumber, request };
    if (isUnordered) this.sorter.add(moment.line.timeMs, moment);
    else this.queue.push(moment);
  }
}
