import { deflateRawSync, inflateRawSync, type ZlibOptions } from 'node:zlib';
import QuickLRU from 'quick-lru';
import { narrowKey } from './keys.js';
import type { Tables } from './tables.js';

const CACHED_PARTS = 20_000;
/** Shorter text gains less than the call costs. */
const SHORTEST_DEFLATED = 120;

/** A part is too short to compress by itself, so its usual words are given beforehand. A change needs a new FOLD_VERSION. */
const USUAL_WORDS = [
  '[{"type":"MemoryPressure","status":"False","reason":"KubeletHasSufficientMemory","message":"kubelet has sufficient memory available",',
  '"sinceMs":{"type":"DiskPressure","status":"False","reason":"KubeletHasNoDiskPressure","message":"kubelet has no disk pressure",',
  '{"type":"PIDPressure","status":"False","reason":"KubeletHasSufficientPID","message":"kubelet has sufficient PID available",',
  '{"type":"Ready","status":"True","reason":"KubeletReady","message":"kubelet is posting ready status",',
  '{"beta.kubernetes.io/arch":"amd64","beta.kubernetes.io/os":"linux","kubernetes.io/hostname":"node.kubernetes.io/instance-type":',
  '[{"name":"ready":true,"started":true,"restarts":0,"running":true},"ready":false,"started":false,"waitingReason":"ContainerCreating"',
  '"lastTerminated":"terminated":{"reason":"Completed","exitCode":0,"startedAtMs":"finishedAtMs":',
  '{"labels":{"app":"app.kubernetes.io/instance":"app.kubernetes.io/name":"app.kubernetes.io/part-of":"app.kubernetes.io/version":',
  '"pod-template-hash":"spec":{"containers":[{"name":"image":"requests":{"cpu":"memory":},"limits":{"memory":"limits":{}}],',
  '"priority":0,"terminationGraceSeconds":30,"tolerations":[{"key":"node.kubernetes.io/not-ready","operator":"Exists",',
  '"effect":"NoExecute","seconds":300},{"key":"node.kubernetes.io/unreachable","operator":"Exists","effect":"NoExecute","seconds":300}],',
  '"spreadConstraints":[{"maxSkew":1,"topologyKey":"topology.kubernetes.io/zone","required":false,',
  '"selector":[{"key":"app","operator":"In","values":[""]}],"honorsNodeAffinity":true,"honorsTaints":false}]}',
];
const DEFLATING: ZlibOptions = {
  dictionary: Buffer.from(USUAL_WORDS.join('')),
  windowBits: 12,
  memLevel: 4,
  chunkSize: 1024,
};

function jsonOf(stored: string | Buffer): string {
  return typeof stored === 'string' ? stored : inflateRawSync(stored, DEFLATING).toString();
}

/** JSON values that are stored once, however many models hold them. */
export class Parts {
  private readonly idsByJson = new QuickLRU<string, number>({ maxSize: CACHED_PARTS });
  private readonly valuesById = new QuickLRU<number, unknown>({ maxSize: CACHED_PARTS });
  private idsByValue = new WeakMap<object, number>();

  constructor(private readonly tables: Tables) {}

  /** Stores the value if it is new. */
  idOf(value: unknown): number {
    const known = this.idsByValue.get(value as object);
    if (known !== undefined) return known;
    const json = JSON.stringify(value);
    let id = this.idsByJson.get(json);
    if (id === undefined) {
      id = this.findOrInsert(json);
      this.idsByJson.set(json, id);
    }
    return id;
  }

  /** The same object each time, for as long as it is cached. */
  get(id: number): unknown {
    const cached = this.valuesById.get(id);
    if (cached !== undefined) return cached;
    const row = this.tables.row<[string | Buffer]>('SELECT json FROM parts WHERE id = ?', id);
    if (!row) throw new Error('The history tables lack a row that another refers to. Run `twin rebuild`.');
    return this.remember(id, jsonOf(row[0]));
  }

  /** After parts were deleted, their ids must not be handed out again. */
  forget(): void {
    this.idsByJson.clear();
    this.valuesById.clear();
    this.idsByValue = new WeakMap();
  }

  private remember(id: number, json: string): unknown {
    const value: unknown = JSON.parse(json);
    this.valuesById.set(id, value);
    if (typeof value === 'object' && value) this.idsByValue.set(value, id);
    return value;
  }

  private findOrInsert(json: string): number {
    const key = narrowKey(json);
    const candidates = this.tables.rows<[number, string | Buffer]>(
      'SELECT id, json FROM parts WHERE text_key = ?',
      key,
    );
    const found = candidates.find(([, stored]) => jsonOf(stored) === json);
    if (found) return found[0];
    const stored = json.length < SHORTEST_DEFLATED ? json : deflateRawSync(json, DEFLATING);
    const id = Number(this.tables.run('INSERT INTO parts (text_key, json) VALUES (?, ?)', key, stored).lastInsertRowid);
    this.remember(id, json);
    return id;
  }
}
