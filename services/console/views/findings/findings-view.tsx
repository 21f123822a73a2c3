import type { VNode } from 'preact';
import {
  type FindingLineFragment as Finding,
  FindingsDocument,
  type FindingsQuery,
  VitalsDocument,
} from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { formatCount, formatDuration, groupBy, nameOf, wordsOf } from '../../format.js';
import { findingsIn } from '../../timeline/marks.js';
import { useSession } from '../../timeline/session.js';
import { Filter } from '../../ui/controls.js';
import { Link, Time } from '../../ui/links.js';
import { SEVERITY_LOOKS, totalOf, unfinishedOf } from '../../ui/looks.js';
import { Chosen, LookBadge, Page, Stat, useFirst } from '../../ui/parts.js';
import { Empty, Loaded, Note } from '../../ui/states.js';
import { FindingDetail } from './finding-detail.js';

type Answer = FindingsQuery['cluster'];

function Vitals({ open }: { open: Answer['open'] | undefined }): VNode {
  const { atMoment } = useSession();
  const query = useQuery(VitalsDocument, atMoment.variables, atMoment.refresh);
  const map = query.error ? undefined : query.data?.cluster.map;
  const share = (label: string, part: number, whole: number): VNode => (
    <Stat label={label} tone={part < whole ? 'warning' : undefined} detail={map && `of ${formatCount(whole)}`}>
      {map ? formatCount(part) : '–'}
    </Stat>
  );
  const { nodes = [], health = [] } = map ?? {};
  return (
    <dl class="stats">
      {(['CRITICAL', 'WARNING'] as const).map((severity) => {
        const count = open?.items.filter((each) => each.severity === severity).length;
        const isCut =
          open &&
          open.totalCount > open.items.length &&
          SEVERITY_LOOKS[open.items.at(-1)?.severity ?? 'INFO'].rank >= SEVERITY_LOOKS[severity].rank;
        return (
          <Stat
            key={severity}
            label={SEVERITY_LOOKS[severity].label}
            tone={count ? SEVERITY_LOOKS[severity].tone : undefined}
            detail={isCut ? 'or more' : 'open'}
          >
            {count ?? '–'}
          </Stat>
        );
      })}
      {share('Nodes ready', nodes.filter(({ ready, silent }) => ready && !silent).length, nodes.length)}
      {share('Pods serving', totalOf(health, 'SERVING'), unfinishedOf(health))}
    </dl>
  );
}

/** Worst first as the server has them, but each effect under its cause. */
function nested(findings: readonly Finding[]): { finding: Finding; isEffect: boolean }[] {
  const ids = new Set(findings.map(({ id }) => id));
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const rootOf = (finding: Finding): Finding => {
    let root = finding;
    for (let hops = 0; hops < ids.size && ids.has(root.causedBy?.id ?? ''); hops++)
      root = byId.get(root.causedBy?.id ?? '') ?? root;
    return root;
  };
  return [...groupBy(findings, (finding) => rootOf(finding).id)].flatMap(([rootId, family]) =>
    family
      .map((finding) => ({ finding, isEffect: finding.id !== rootId }))
      .sort((a, b) => Number(a.isEffect) - Number(b.isEffect)),
  );
}

function FindingList({
  title,
  findings,
  chosen,
}: {
  title: string;
  findings: readonly Finding[];
  chosen?: string;
}): VNode | null {
  const { timeMs } = useSession();
  const [shown, more] = useFirst(nested(findings), 40);
  if (findings.length === 0) return null;
  return (
    <section aria-label={title}>
      <h2 class="list-title">{title}</h2>
      <ul class="list">
        {shown.map(({ finding: { id, kind, severity, subject, summary, since, resolvedAt }, isEffect }) => (
          <li key={id} class={isEffect ? 'effect' : undefined}>
            <Link to={{ finding: id }} current={id === chosen}>
              <span class="list-head">
                <LookBadge look={SEVERITY_LOOKS[severity]} />
                <b>{wordsOf(kind)}</b>
                <span class="clipped">{nameOf(subject)}</span>
                <small>
                  <Time time={since} /> ·{' '}
                  {formatDuration((resolvedAt ? Date.parse(resolvedAt) : timeMs) - Date.parse(since))}
                </small>
              </span>
              {!isEffect && <span class="list-text">{summary}</span>}
            </Link>
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}

function Findings({ answer }: { answer: Answer }): VNode {
  const { open, all } = answer;
  const { place } = useSession();
  const resolved = findingsIn(answer).filter(({ resolvedAt }) => resolvedAt);
  const chosen = place.finding ?? (open.items[0] ?? resolved[0])?.id;
  const calm = (
    <div class="card">
      <Empty
        icon="check"
        tone="good"
        title={place.namespace ? `No open finding affects ${place.namespace}` : 'No open findings at this moment'}
      >
        {chosen ? undefined : 'Plan shows what the loss of a zone or a node would do.'}
      </Empty>
    </div>
  );
  if (!chosen) return calm;
  return (
    <div class="split">
      <div class="stack">
        {open.items.length === 0 && calm}
        <FindingList title="Open" findings={open.items} chosen={chosen} />
        <FindingList title="Resolved earlier" findings={resolved} chosen={chosen} />
        {[open, all].some((page) => page.totalCount > page.items.length) && (
          <Note>
            Only the worst of {formatCount(all.totalCount)} findings are listed. Name a namespace, or zoom the timeline
            in.
          </Note>
        )}
      </div>
      <Chosen place={{ finding: chosen }}>
        <FindingDetail key={chosen} id={chosen} />
      </Chosen>
    </div>
  );
}

export function FindingsView(): VNode {
  const { untilMoment, place } = useSession();
  const query = useQuery(
    FindingsDocument,
    { ...untilMoment.variables, namespace: place.namespace },
    untilMoment.refresh,
  );
  return (
    <Page
      title="Findings"
      lead="What is wrong, why, and what to do."
      tools={<Filter name="namespace" label="Namespace" />}
    >
      <Vitals open={query.error ? undefined : query.data?.cluster.open} />
      <Loaded query={query}>{({ cluster }): VNode => <Findings answer={cluster} />}</Loaded>
    </Page>
  );
}
