import { InputError, type Manifest, MIB, MINUTE_MS, REDACTED } from '../../kube/index.js';
import { isObjectChange, type LogReader } from '../../log/index.js';
import { NarrowedLog } from '../access/narrowed-log.js';
import type { Resource } from './resources.js';

/** Past this, a read ahead first drops all that it does not need, and it ends at twice this. */
const KEPT_BYTES = 64 * MIB;

/** Go's clients decode these from base64, and fail on the mark of a hidden value. */
const BYTES_FIELDS: Readonly<Record<string, RegExp>> = {
  Secret: /^data$/,
  ConfigMap: /^binaryData$/,
  CertificateSigningRequest: /^(request|certificate)$/,
};
export const HIDDEN_BYTES: string = Buffer.from(REDACTED).toString('base64');

function withBytesEncoded(manifest: Manifest, json: string): string {
  const fields = BYTES_FIELDS[manifest.kind] ?? /^caBundle$/;
  if (!json.includes(REDACTED) || !(manifest.kind in BYTES_FIELDS || json.includes('"caBundle"'))) return json;
  return JSON.stringify(manifest, (key, value) =>
    fields.test(key) ? JSON.parse(JSON.stringify(value).replaceAll(REDACTED, HIDDEN_BYTES)) : value,
  );
}

/** One version of an object, as it is served. */
export interface Served {
  readonly json: string;
  /** Its row of a table, once one has been made: see forms.ts. */
  row?: readonly (string | number)[];
}

/** By sequence. A record never changes, so every position shares them. */
export class Manifests {
  private served = new Map<number, Served>();
  private bytes = 0;

  /** One log's at a time, so that a fleet costs no more memory than a cluster, and none once nobody asks. */
  private static current: Manifests | undefined;
  /** Those of the last limited caller, whose messages differ from the log's. */
  private static narrowed:
    | { readonly veil: object; readonly whole: LogReader; readonly manifests: Manifests }
    | undefined;
  private static readonly release = setTimeout(() => {
    Manifests.current = undefined;
    Manifests.narrowed = undefined;
  }, 5 * MINUTE_MS).unref();

  private constructor(private log: LogReader) {}

  static of(log: LogReader): Manifests {
    Manifests.release.refresh();
    if (log instanceof NarrowedLog) return Manifests.ofNarrowed(log);
    if (Manifests.current?.log !== log) Manifests.current = new Manifests(log);
    return Manifests.current;
  }

  /** A request gets here only with the right to its kind, so callers with the same namespaces are served the same. */
  private static ofNarrowed(log: NarrowedLog): Manifests {
    const {
      whole,
      sight: { veil },
    } = log;
    if (!veil) return Manifests.of(whole);
    if (Manifests.narrowed?.veil !== veil || Manifests.narrowed.whole !== whole)
      Manifests.narrowed = { veil, whole, manifests: new Manifests(log) };
    Manifests.narrowed.manifests.log = log;
    return Manifests.narrowed.manifests;
  }

  /** `upcoming` is read along with a missing one, in the log's order, which decodes each segment once. */
  at(resource: Resource, sequence: number, upcoming?: () => number[]): Served {
    const known = this.served.get(sequence);
    if (known) return known;
    const wanted = upcoming?.().sort((a, b) => a - b) ?? [];
    if (this.bytes > KEPT_BYTES) this.keepOnly(wanted);
    const served = this.read(resource, sequence);
    for (const next of wanted) if (this.bytes < 2 * KEPT_BYTES && !this.served.has(next)) this.read(resource, next);
    return served;
  }

  private keepOnly(sequences: readonly number[]): void {
    const wanted = new Set(sequences);
    this.served = new Map([...this.served].filter(([sequence]) => wanted.has(sequence)));
    this.bytes = [...this.served.values()].reduce((sum, { json }) => sum + json.length, 0);
  }

  private read({ kind, apiVersion }: Resource, sequence: number): Served {
    const record = this.log.get(sequence);
    if (!record || !isObjectChange(record))
      throw new InputError(`Retention has removed record ${sequence}. Ask for a later moment.`);
    // An old dump may name a version that no client reads any more.
    const manifest = { ...record.object, kind, apiVersion };
    const served = { json: withBytesEncoded(manifest, JSON.stringify(manifest)) };
    this.served.set(sequence, served);
    this.bytes += served.json.length;
    return served;
  }
}
