import { fieldsOf, itemsOf, type Manifest, textOf, timeMsOf } from './manifest.js';
import { parseMillis, parseQuantity, type Resources } from './quantity.js';
import { POD_UID_ANNOTATION, type Position, type Recorded } from './recorded.js';

export interface Usage<Kind extends 'NodeMetrics' | 'PodMetrics' = 'NodeMetrics' | 'PodMetrics'>
  extends Recorded<Kind>,
    Resources {
  readonly measuredAtMs?: number;
  /** For PodMetrics: which pod of this name was measured. */
  readonly podUid?: string;
}

export function usageOf<Kind extends 'NodeMetrics' | 'PodMetrics'>(
  kind: Kind,
  manifest: Manifest,
  position: Position,
): Usage<Kind> {
  const { name, namespace, annotations } = manifest.metadata;
  let cpuMillis = 0;
  let memoryBytes = 0;
  for (const { usage } of kind === 'PodMetrics' ? itemsOf(manifest.containers) : [manifest]) {
    cpuMillis += parseMillis(fieldsOf(usage).cpu) ?? 0;
    memoryBytes += parseQuantity(fieldsOf(usage).memory) ?? 0;
  }
  return {
    kind,
    namespace: textOf(namespace),
    name,
    // The metrics API gives no uid, and a new creation time with every answer.
    uid: '',
    sequence: position.sequence,
    timeMs: position.timeMs,
    cpuMillis,
    memoryBytes,
    measuredAtMs: timeMsOf(manifest.timestamp),
    podUid: textOf(fieldsOf(annotations)[POD_UID_ANNOTATION]),
  };
}
