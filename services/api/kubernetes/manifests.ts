import { InputError, type Manifest, MIB, REDACTED } from '../../kube/index.js';
import { isObjectChange, type LogReader } from '../../log/index.js';
import type { Resource } from './resources.js';

/** Past this, the next read ahead begins with an empty cache, and ends at twice this. */
const KEPT_BYTES = 32 * MIB;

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

/** Manifests as the JSON that is served, by sequence. A record never changes, so every position shares them. */
export class Manifests {
  private readonly texts = new Map<number, string>();
  private bytes = 0;

  /** One log's at a time, so that a fleet costs no more memory than a cluster. */
  private static current: Manifests | undefined;

  private constructor(private readonly log: LogReader) {}

  static of(log: LogReader): Manifests {
    if (Manifests.current?.log !== log) Manifests.current = new Manifests(log);
    return Manifests.current;
  }

  /** `upcoming` is read along with a missing one, in the log's order, which decodes each segment once. */
  jsonAt(resource: Resource, sequence: number, upcoming?: () => number[]): string {
    const known = this.texts.get(sequence);
    if (known !== undefined) return known;
    if (this.bytes > KEPT_BYTES) {
      this.texts.clear();
      this.bytes = 0;
    }
    const json = this.read(resource, sequence);
    for (const next of upcoming?.().sort((a, b) => a - b) ?? [])
      if (this.bytes < 2 * KEPT_BYTES && !this.texts.has(next)) this.read(resource, next);
    return json;
  }

  private read({ kind, apiVersion }: Resource, sequence: number): string {
    const record = this.log.get(sequence);
    if (!record || !isObjectChange(record))
      throw new InputError(`Retention has removed record ${sequence}. Ask for a later moment.`);
    // An old dump may name a version that no client reads any more.
    const manifest = { ...record.object, kind, apiVersion };
    const json = withBytesEncoded(manifest, JSON.stringify(manifest));
    this.texts.set(sequence, json);
    this.bytes += json.length;
    return json;
  }
}
