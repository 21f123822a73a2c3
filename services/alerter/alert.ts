import type { Finding } from '../analysis/index.js';
import { type Position, qualifiedName, type Ref, refOf, type Severity } from '../kube/index.js';

/** A finding as a receiver knows it. Plain JSON: it is stored, so that it can be sent again after a restart. */
export interface Alert {
  /** The finding's id. */
  readonly id: string;
  readonly cluster: string;
  readonly kind: string;
  readonly severity: Severity;
  readonly subject: Ref;
  readonly affected: readonly Ref[];
  readonly affectedCount: number;
  readonly summary: string;
  readonly remedy?: string;
  readonly caveats: readonly string[];
  readonly causedBy?: { readonly id: string; readonly summary: string };
  readonly openedAtMs: number;
  /** The moment that its link opens. Absent for the present. */
  readonly sequence?: number;
  /** For a sample, which nothing will resolve. */
  readonly lapsesAtMs?: number;
}

/** `eased`: the finding is still open, but no longer of a severity or kind that the receiver's routes ask for. */
export type NoticeStatus = 'firing' | 'resolved' | 'eased';

/** One thing to tell one receiver. */
export interface Notice {
  readonly status: NoticeStatus;
  readonly alert: Alert;
  /** Set when an alert that was already firing changed its severity. */
  readonly previousSeverity?: Severity;
  readonly timeMs: number;
}

const MOST_AFFECTED = 50;

export function alertOf(finding: Finding, cluster: string, { sequence }: Position): Alert {
  const { id, kind, severity, summary, remedy, caveats, causedBy, openedAtMs } = finding;
  return {
    id,
    cluster,
    kind,
    severity,
    subject: refOf(finding.subject),
    affected: finding.affected.slice(0, MOST_AFFECTED).map(refOf),
    affectedCount: finding.affected.length,
    summary,
    remedy,
    caveats,
    causedBy: causedBy && { id: causedBy.id, summary: causedBy.summary },
    openedAtMs,
    sequence: kind === 'BLIND' ? undefined : sequence,
  };
}

export function linkTo({ cluster, sequence, id }: Alert, consoleUrl: string): string {
  const link = new URL(consoleUrl);
  if (!link.pathname.endsWith('/')) link.pathname += '/';
  const moment = sequence === undefined ? undefined : { at: String(sequence) };
  link.search = new URLSearchParams({ cluster, ...moment, view: 'findings', finding: id }).toString();
  return link.href;
}

/** `deployment shop/web`, `node node-1`. */
export function subjectName({ kind, namespace, name }: Ref): string {
  return `${kind.toLowerCase()} ${qualifiedName({ namespace, name })}`;
}
