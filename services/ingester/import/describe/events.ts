import type { Manifest, Ref } from '../../../kube/index.js';
import { AGE, type Ago, ago } from './ages.js';
import type { Outline } from './outline.js';

const SEEN = String.raw`(${AGE})(?: \(x(\d{1,9}) over (${AGE})\))?`;
/** Older releases name the host after the reporter. */
const ROW = new RegExp(String.raw`^(Normal|Warning) (\S+) ${SEEN}(?: ([a-z][\w./-]*)(?:, \S+)?(?= |$))? ?(.*)$`);

export interface DescribedEvent {
  readonly type: string;
  readonly reason: string;
  readonly last: Ago;
  readonly first: Ago;
  readonly count: number;
  readonly reporter?: string;
  readonly message: string;
}

export function isEventRow(line: string): boolean {
  return /^\s*(?:Normal|Warning)\s+\S+\s+[\d<]/.test(line);
}

/** A message's further lines are left out: they are the output of a probe or a hook. */
export function eventsIn(rows: readonly Outline[]): DescribedEvent[] {
  return rows.flatMap(({ text }) => {
    const [, type, reason = '', last = '', count = 1, first = last, reporter, message = ''] = ROW.exec(text) ?? [];
    return type ? { type, reason, last: ago(last), first: ago(first), count: Number(count), reporter, message } : [];
  });
}

export function eventManifest(event: DescribedEvent, row: number, about: Ref): Manifest {
  const { type, reason, last, first, count, reporter, message } = event;
  return {
    kind: 'Event',
    metadata: { name: `${about.name}.described-${row}`, namespace: about.namespace },
    involvedObject: about,
    type,
    reason,
    message,
    count,
    firstTimestamp: first,
    lastTimestamp: last,
    source: { component: reporter },
  };
}
