import { severityRank } from '../analysis/index.js';
import { compareText, groupBy, type Ref, type Severity } from '../kube/index.js';
import type { Sample } from './metrics.js';

export interface OpenFinding {
  readonly kind: string;
  readonly severity: Severity;
  readonly subject: Omit<Ref, 'namespace'> & { readonly namespace?: string | null };
}

/** Namespaces come and go by the thousand in some clusters, and each label value is a series. */
export const MOST_NAMESPACE_LABELS = 100;
const THE_REST = '(other)';

function namespaceOf({ subject }: OpenFinding): string {
  return subject.namespace ?? (subject.kind === 'Namespace' ? subject.name : '');
}

/** One sample a finding. The namespaces with the worst findings keep their names. */
export function namespaceSamples(cluster: string, findings: readonly OpenFinding[]): Sample[] {
  const worst = (own: readonly OpenFinding[]): number => Math.max(...own.map(({ severity }) => severityRank(severity)));
  const namespaced = groupBy(findings.filter(namespaceOf), namespaceOf);
  const ranked = [...namespaced].map(([name, own]) => ({ name, rank: worst(own) }));
  ranked.sort((a, b) => b.rank - a.rank || compareText(a.name, b.name));
  const named = new Set(['', ...ranked.slice(0, MOST_NAMESPACE_LABELS).map(({ name }) => name)]);
  return findings.map((finding) => {
    const { kind, severity } = finding;
    const namespace = named.has(namespaceOf(finding)) ? namespaceOf(finding) : THE_REST;
    return [{ cluster, namespace, kind, severity }, 1];
  });
}
