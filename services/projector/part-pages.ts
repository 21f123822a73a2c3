import { deflateRawSync, inflateRawSync, type ZlibOptions } from 'node:zlib';
import QuickLRU from 'quick-lru';
import type { Tables } from './tables.js';

/** Neighbours are alike, and compress well together. With more, reading one part would cost too much. */
const PARTS_PER_PAGE = 32;
const CACHED_PAGES = 256;
const REMOVED = '';

/** A page is still short, so its usual words are given beforehand. A change needs a new FOLD_VERSION. */
const USUAL_WORDS = [
  '[{"type":"MemoryPressure","status":"False","reason":"KubeletHasSufficientMemory","message":"kubelet has sufficient memory available",',
  '"sinceMs":{"type":"DiskPressure","status":"False","reason":"KubeletHasNoDiskPressure","message":"kubelet has no disk pressure",',
  '{"type":"PIDPressure","status":"False","reason":"KubeletHasSufficientPID","message":"kubelet has sufficient PID available",',
  '{"type":"Ready","status":"True","reason":"KubeletReady","message":"kubelet is posting ready status",',
  '{"beta.kubernetes.io/arch":"amd64","beta.kubernetes.io/os":"linux","kubernetes.io/hostname":"node.kubernetes.io/instance-type":',
  '[{"name":"ready":true,"started":true,"restarts":0,"running":true},"ready":false,"started":false,"waitingReason":"ContainerCreating"',
  '"lastTerminated":"terminated":{"reason":"Completed","exitCode":0,"startedAtMs":"finishedAtMs":',
  '{"kind":"Deployment","name":"{"kind":"ReplicaSet","name":"","uid":"',
  '{"labels":{"app":"app.kubernetes.io/instance":"app.kubernetes.io/name":"app.kubernetes.io/part-of":"app.kubernetes.io/version":',
  '"pod-template-hash":"spec":{"containers":[{"name":"image":"requests":{"cpu":"memory":},"limits":{"memory":"limits":{}}],',
  '"priority":0,"ports":[{"name":"http","port":"references":[{"kind":"ServiceAccount","name":"default","use":"admission"},',
  '{"kind":"Secret","name":"{"kind":"ConfigMap","name":"","use":"mount"}],',
  '"terminationGraceSeconds":30,"tolerations":[{"key":"node.kubernetes.io/not-ready","operator":"Exists",',
  '"effect":"NoExecute","seconds":300},{"key":"node.kubernetes.io/unreachable","operator":"Exists","effect":"NoExecute","seconds":300}],',
  '"spreadConstraints":[{"maxSkew":1,"topologyKey":"topology.kubernetes.io/zone","required":false,',
  '"selector":[{"key":"app","operator":"In","values":[""]}],"honorsNodeAffinity":true,"honorsTaints":false}]}',
];
const DEFLATING: ZlibOptions = { dictionary: Buffer.from(USUAL_WORDS.join('')), windowBits: 14, memLevel: 6 };

export class MissingPartError extends Error {
  override readonly name: string = 'MissingPartError';

  constructor() {
    super('The history tables lack a row that another refers to. Run `twin rebuild`.');
  }
}

interface Page {
  readonly number: number;
  readonly lines: string[];
}

/** Lines of JSON, numbered as they come and compressed a page at a time. No number is given out twice. */
export class PartPages {
  private readonly cache = new QuickLRU<number, readonly string[]>({ maxSize: CACHED_PAGES });
  /** The page that is being filled. */
  private last: Page | undefined;
  private isStored = true;

  constructor(private readonly tables: Tables) {}

  add(json: string): number {
    if (!this.last) {
      const number = this.lastStoredNumber();
      this.last = { number, lines: this.read(number) };
    }
    if (this.last.lines.length === PARTS_PER_PAGE) {
      this.flush();
      this.last = { number: this.last.number + 1, lines: [] };
    }
    this.isStored = false;
    return this.last.number * PARTS_PER_PAGE + this.last.lines.push(json) - 1;
  }

  get(id: number): string {
    const [number, index] = [Math.floor(id / PARTS_PER_PAGE), id % PARTS_PER_PAGE];
    const lines = number === this.last?.number ? this.last.lines : this.cache.get(number);
    // The writer may have added to a page since it was cached.
    const json = lines?.[index] ?? this.read(number)[index];
    if (!json) throw new MissingPartError();
    return json;
  }

  flush(): void {
    if (this.last && !this.isStored) this.write(this.last);
    this.isStored = true;
  }

  /** Removes the unused lines of the pages after one number and up to another. Says whether there were any. */
  sweep(after: number, through: number, isUsed: (id: number) => boolean): boolean {
    this.flush();
    this.last = undefined;
    const lastNumber = this.lastStoredNumber();
    let hasRemoved = false;
    for (const number of this.tables.column<number>(
      'SELECT page FROM parts WHERE page > ? AND page <= ?',
      after,
      through,
    )) {
      const before = this.read(number);
      const lines = before.map((json, index) => (isUsed(number * PARTS_PER_PAGE + index) ? json : REMOVED));
      hasRemoved ||= lines.some((json, index) => json !== before[index]);
      // The last page stays, since it tells the next number.
      if (number < lastNumber && lines.every((json) => json === REMOVED))
        this.tables.run('DELETE FROM parts WHERE page = ?', number);
      else if (lines.some((json, index) => json !== before[index])) this.write({ number, lines });
    }
    return hasRemoved;
  }

  private lastStoredNumber(): number {
    return this.tables.row<[number | null]>('SELECT max(page) FROM parts')?.[0] ?? 1;
  }

  private read(number: number): string[] {
    const [deflated] = this.tables.column<Buffer>('SELECT json_lines FROM parts WHERE page = ?', number);
    const lines = deflated ? inflateRawSync(deflated, DEFLATING).toString().split('\n') : [];
    this.cache.set(number, lines);
    return lines;
  }

  private write({ number, lines }: Page): void {
    this.tables.run('REPLACE INTO parts VALUES (?, ?)', number, deflateRawSync(lines.join('\n'), DEFLATING));
  }
}
