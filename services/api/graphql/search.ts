import {
  compareRefs,
  type History,
  keyOf,
  qualifiedName,
  type Ref,
  refOf,
  scopes,
  workloadsOf,
} from '../../kube/index.js';
import type { SearchHitParent } from './parents/overview.js';

function rankOf({ subject, deleted }: SearchHitParent, text: string): number {
  const flaws = [
    subject.name !== text && qualifiedName(subject) !== text,
    subject.kind === 'Pod',
    !subject.name.startsWith(text),
    deleted,
  ];
  return flaws.reduce((rank, isFlawed) => rank * 2 + Number(isFlawed), 0);
}

/** Whole names first, then nodes and workloads before pods, then the living before the deleted. */
export function searchNames(history: History, given: string, since: number | undefined): SearchHitParent[] {
  const text = given.trim().toLowerCase();
  const isMatch = (ref: Ref): boolean => qualifiedName(ref).includes(text);
  const hits = new Map<string, SearchHitParent>();
  for (const subject of workloadsOf(history.state).filter(isMatch))
    hits.set(keyOf(subject), { subject, deleted: false });
  for (const kind of ['Node', 'Pod'] as const)
    for (const { model, type } of history.lastSeenIn(scopes.kind(kind), since))
      if (isMatch(model)) hits.set(keyOf(model), { subject: refOf(model), deleted: type === 'DELETED' });
  return [...hits.values()].sort((a, b) => rankOf(a, text) - rankOf(b, text) || compareRefs(a.subject, b.subject));
}
