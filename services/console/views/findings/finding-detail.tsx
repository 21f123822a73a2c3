import type { VNode } from 'preact';
import { request } from '../../api/client.js';
import {
  type FindingCause,
  FindingDetailDocument,
  type FindingDetailQuery,
  type FindingKind,
  type RefFieldsFragment as Ref,
} from '../../api/generated/operations.js';
import { useLoad } from '../../api/use-query.js';
import { formatDuration, isWithheld, nameOf, wordsOf } from '../../format.js';
import { groupKeyOf, type Place, placeOfRef } from '../../place.js';
import { useSession } from '../../timeline/session.js';
import { Remedy } from '../../ui/commands.js';
import { Link, MomentLink, RefLink } from '../../ui/links.js';
import { SEVERITY_LOOKS } from '../../ui/looks.js';
import { Badge, EvidenceList, LookBadge, useFirst } from '../../ui/parts.js';
import { Caveats, Empty, Loaded } from '../../ui/states.js';

type Finding = NonNullable<FindingDetailQuery['cluster']['finding']>;

const CAUSES: Readonly<Record<FindingCause, string>> = {
  NODE_UNREACHABLE: 'The node cannot be reached.',
  FINALIZER: 'A finalizer has not been removed.',
  KUBELET_SLOW: 'The node is alive, but its kubelet has not finished the job.',
  SCHEDULER_IGNORED_RULE: 'The rule was already broken when the scheduler bound the pod.',
  BYPASSED_SCHEDULER: 'The pod named its node, so the scheduler never saw it.',
  DRIFT: 'The rule held at binding. Labels or nodes changed afterwards.',
  NO_CONTROLLER: 'No controller owns the pod.',
  STATEFULSET_WAITS: 'A StatefulSet makes no replacement while the old pod exists.',
};

const ABOUT_SPREAD: readonly FindingKind[] = ['OUTAGE', 'CONCENTRATED', 'SPREAD_VIOLATED', 'DEGRADED'];
const MENDED_BY_MOVES: readonly FindingKind[] = [
  'IMBALANCED',
  'NODE_OVERLOADED',
  'CONCENTRATED',
  'SPREAD_VIOLATED',
  'ANTI_AFFINITY_VIOLATED',
];

function Refs({ title, refs }: { title: string; refs: readonly Ref[] }): VNode | null {
  const [shown, more] = useFirst(refs, 12);
  if (refs.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <p class="chips">
        {shown.map((ref) => (
          <RefLink key={`${ref.kind} ${nameOf(ref)}`} to={ref} withKind />
        ))}
        {more}
      </p>
    </>
  );
}

function NextSteps({ finding: { id, kind, subject, affected, openedAt, resolvedAt } }: { finding: Finding }): VNode {
  const { marks, timeMs } = useSession();
  const group = affected[0] ? groupKeyOf(affected[0]) : undefined;
  const whileOpen = resolvedAt ? { at: openedAt } : {};
  const cascade = marks.data?.cluster.evictionCascades.items.find(
    ({ nodeNames, startedAt, endedAt }) =>
      subject.kind === 'Node' &&
      nodeNames.includes(subject.name) &&
      Date.parse(startedAt) <= timeMs &&
      (!resolvedAt || startedAt <= resolvedAt) &&
      (!endedAt || endedAt >= openedAt),
  );
  const steps: [string, Place | false | undefined][] = [
    ['Its diagnosis', kind !== 'BLIND' && !isWithheld(subject) && { ...placeOfRef(subject), ...whileOpen }],
    ['See it on the map', { view: 'map', workload: affected.length === 1 ? group : undefined, ...whileOpen }],
    ['Its cascade', cascade && { view: 'cascades', cascade: cascade.id }],
    ['Spread over time', ABOUT_SPREAD.includes(kind) && { view: 'spread', workload: group }],
    ['Plan a rebalance', MENDED_BY_MOVES.includes(kind) && { view: 'plan', plan: 'rebalance', ...whileOpen }],
    ['Postmortem', kind !== 'BLIND' && { view: 'postmortem', finding: id }],
  ];
  return (
    <footer>
      {steps.map(
        ([label, place]) =>
          place && (
            <Link key={label} to={place} class="button">
              {label}
            </Link>
          ),
      )}
    </footer>
  );
}

/** Evidence often lies before its finding opened. Following it must neither lose the finding nor tell what comes. */
function NotYetOpen({ finding: { kind, subject, evidence, openedAt } }: { finding: Finding }): VNode {
  const { timeMs } = useSession();
  const soFar = evidence.filter(({ time }) => Date.parse(time) <= timeMs);
  return (
    <>
      <header>
        <h2>{wordsOf(kind)}</h2>
        <RefLink to={subject} withKind />
        <Badge tone="muted">Not yet open at this moment</Badge>
      </header>
      {soFar.length > 0 && <h3>Evidence so far</h3>}
      <EvidenceList evidence={soFar} />
      <footer>
        <Link to={{ at: openedAt }} class="button">
          Go to when it opens
        </Link>
      </footer>
    </>
  );
}

function Detail({ finding }: { finding: Finding }): VNode {
  const { kind, severity, subject, summary, cause, causedBy, remedy, evidence, openedAt, resolvedAt } = finding;
  return (
    <>
      <header>
        <LookBadge look={SEVERITY_LOOKS[severity]} />
        <h2>{wordsOf(kind)}</h2>
        <RefLink to={subject} withKind />
        {resolvedAt && <Badge tone="good">✓ Resolved</Badge>}
      </header>
      <p class="summary">{summary}</p>
      <p class="faint">
        {finding.since < openedAt ? (
          <>
            Began at <MomentLink time={finding.since} />, reported at{' '}
          </>
        ) : (
          'Opened at '
        )}
        <MomentLink time={openedAt} />
        {resolvedAt && (
          <>
            , resolved at <MomentLink time={resolvedAt} /> after{' '}
            {formatDuration(Date.parse(resolvedAt) - Date.parse(finding.since))}
          </>
        )}
      </p>
      {(cause ?? causedBy) && <h3>Why</h3>}
      {cause && <p>{CAUSES[cause]}</p>}
      {causedBy && (
        <p>
          It follows from <Link to={{ finding: causedBy.id }}>{wordsOf(causedBy.kind)}</Link>: {causedBy.summary}
        </p>
      )}
      {remedy && <h3>What to do</h3>}
      {remedy && <Remedy text={remedy} />}
      {evidence.length > 0 && <h3>Evidence</h3>}
      <EvidenceList evidence={evidence} />
      <Refs title="Affects" refs={finding.affected} />
      <Refs title="Related" refs={finding.related} />
      <Caveats caveats={finding.caveats} />
      <NextSteps finding={finding} />
    </>
  );
}

export function FindingDetail({ id }: { id: string }): VNode {
  const { variables, refresh } = useSession().atMoment;
  const load = async (signal: AbortSignal): Promise<{ finding: Finding | null; isAhead: boolean }> => {
    const { finding } = (await request(FindingDetailDocument, { ...variables, id }, signal)).cluster;
    if (finding) return { finding, isAhead: false };
    const { cluster } = await request(FindingDetailDocument, { cluster: variables.cluster, id }, signal);
    return { finding: cluster.finding, isAhead: true };
  };
  const query = useLoad(JSON.stringify(variables), load, refresh);
  return (
    <article class="card detail" aria-label="The chosen finding">
      <Loaded query={query}>
        {({ finding, isAhead }): VNode =>
          finding && isAhead ? (
            <NotYetOpen finding={finding} />
          ) : finding ? (
            <Detail finding={finding} />
          ) : (
            <Empty icon="search" title="This finding is not in the record">
              It may be older than the history that is kept, or the thresholds have changed since.
            </Empty>
          )
        }
      </Loaded>
    </article>
  );
}
