import { isFields, type Manifest, type Ref, refOfManifest } from '../../kube/index.js';
import { isObjectChange } from '../../log/index.js';
import { withheld } from '../access/narrowed-log.js';
import type { Context } from '../context.js';
import { LIMITS } from '../limits.js';
import type { View } from '../view.js';

/** The object that a record of the log holds. */
export function manifestAt({ origin }: View, sequence: number | undefined): Manifest | undefined {
  const record = sequence === undefined ? undefined : origin.log.get(sequence);
  return record && isObjectChange(record) ? record.object : undefined;
}

/** For a field that puts it in the answer whole. Empty where the log has none, as for an invented pod. */
export function manifestField(view: View, sequence: number | undefined, context: Context): object {
  context.allowance.spendValues(LIMITS.valuesPerManifest);
  const manifest = manifestAt(view, sequence);
  return manifest && isWithheld(view, refOfManifest(manifest), context) ? withheld(manifest) : (manifest ?? {});
}

export function isWithheld(view: View, { kind, namespace }: Ref, context: Context): boolean {
  return context.sightOf(view)?.mayList(kind, namespace) === false;
}

/** These move on with every write, or with time, although the object stays as it was. */
const BOOKKEEPING: ReadonlySet<string> = new Set([
  'resourceVersion',
  'generation',
  'observedGeneration',
  'lastHeartbeatTime',
  'lastProbeTime',
]);

/** Without its bookkeeping, and with keys in order: equal objects then have equal JSON, whatever their source. */
export function essenceOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(essenceOf);
  if (!isFields(value)) return value;
  const keys = Object.keys(value).filter((key) => !BOOKKEEPING.has(key));
  return Object.fromEntries(keys.sort().map((key) => [key, essenceOf(value[key])]));
}
