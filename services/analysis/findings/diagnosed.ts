import { sameRef } from '../../kube/index.js';
import { type Explanation, explain, reasonsOf } from '../diagnosis/explain.js';
import { sentence, sentences, workloadOfGroup } from '../words.js';
import { leadsOfReplacements } from './origins.js';
import type { Case, Description } from './rule.js';

/** A finding that takes its cause and its remedy from the diagnosis. Without `opening`, its symptom too. */
export function diagnosed(
  { history, state, subject }: Case,
  opening?: string,
  explanation: Explanation = explain(history, subject),
): Description {
  const { symptom, remedy, chain, caveats, leads, related } = explanation;
  const links = chain.map((link) => link.subject);
  const workloads = [...links, ...related].filter((ref) => state.controller(ref));
  const pods = related.flatMap(
    ({ kind, namespace = '', name }) => (kind === 'Pod' && state.pod(namespace, name)) || [],
  );
  const isGroup = !['Node', 'Pod', 'Service', 'HorizontalPodAutoscaler'].includes(subject.kind);
  return {
    summary: sentences(opening ?? sentence(symptom), reasonsOf(explanation)),
    remedy,
    related: related.filter((ref) => !sameRef(ref, subject)),
    affected: (isGroup ? [subject] : workloads).map((group) => workloadOfGroup(state, group)),
    evidence: [...chain, ...explanation.suspects.slice(0, 1).map(({ edit }) => edit)].map(
      ({ sequence, timeMs, subject: about, summary }) => ({ sequence, timeMs, subject: about, summary }),
    ),
    caveats,
    leads: [...leads, ...leadsOfReplacements(history, pods)],
  };
}
