import type { VNode } from 'preact';
import {
  DiagnosesDocument,
  type DiagnosisLineFragment,
  type FindingLineFragment as Finding,
  FindingsDocument,
  type FindingsQuery,
  type Verdict,
  VitalsDocument,
} from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { formatCount, formatDuration, groupBy, nameOf, wordsOf } from '../../format.js';
import { findingsIn } from '../../timeline/marks.js';
import { isOutdated, useSession } from '../../timeline/session.js';
import { Clipped } from '../../ui/clipped.js';
import { NamespaceField } from '../../ui/fields.js';
import { InNamespace } from '../../ui/in-namespace.js';
import { Link, Time } from '../../ui/links.js';
import { SEVERITY_LOOKS, totalOf, unfinishedOf } from '../../ui/looks.js';
import { Chosen, LookBadge, Page, revealChosen, Stat, useFirst } from '../../ui/parts.js';
import { AllClear, Loaded, Note } from '../../ui/states.js';
import { DiagnosisList } from '../objects/diagnosis-list.js';
import { FindingDetail } from './finding-detail.js';

type Answer = FindingsQuery['cluster'];

function Vitals({ open }: { open: Answer['open'] | undefined }): VNode {
  const session = useSession();
  const { atMoment } = session;
  const query = useQuery(VitalsDocument, atMoment.variables, atMoment.refresh);
  const map = query.error || isOutdated(session) ? undefined : query.data?.cluster.map;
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
            <Link to={{ finding: id }} current={id === chosen} onFollow={revealChosen}>
              <span class="list-head">
                <LookBadge look={SEVERITY_LOOKS[severity]} />
                <b>{wordsOf(kind)}</b>
                <Clipped name={nameOf(subject)} />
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

/** What fails in the chosen namespace, apart from what is down. Undefined until that is known. */
function useFailing({ items: down }: Answer['down']): DiagnosisLineFragment[] | undefined {
  const { atMoment, place } = useSession();
  const { namespace } = place;
  const verdicts: Verdict[] = ['FAILING'];
  const variables = namespace ? { ...atMoment.variables, namespace, verdicts } : undefined;
  const { data, error } = useQuery(DiagnosesDocument, variables, atMoment.refresh);
  if (!namespace) return [];
  const isDown = ({ subject: { kind, name } }: DiagnosisLineFragment): boolean =>
    down.some(({ subject }) => subject.kind === kind && subject.name === name);
  return error ? undefined : data?.cluster.diagnoses.items.filter((each) => !isDown(each));
}

function NoFindings({ isCalm }: { isCalm: boolean }): VNode {
  const { namespace } = useSession().place;
  const title = namespace ? `No open finding affects ${namespace}` : 'No open findings at this moment';
  if (!isCalm) return <Note>{title}. That is no all-clear: a finding opens once a trouble has lasted.</Note>;
  return <AllClear title={title}>No node is down, and every workload that wants pods has a ready one.</AllClear>;
}

/** What is down comes first, whatever the findings make of it so far. */
function Findings({ answer }: { answer: Answer }): VNode {
  const { open, all, down } = answer;
  const { place } = useSession();
  const failing = useFailing(down);
  const resolved = findingsIn(answer).filter(({ resolvedAt }) => resolvedAt);
  const chosen = place.finding ?? (open.items[0] ?? resolved[0])?.id;
  const lists = (
    <div class="stack">
      <DiagnosisList
        title="Not serving at this moment"
        diagnoses={down.items}
        totalCount={down.totalCount}
        tone="critical"
      />
      {open.items.length === 0 && <NoFindings isCalm={down.totalCount === 0 && failing?.length === 0} />}
      <FindingList title="Open" findings={open.items} chosen={chosen} />
      <DiagnosisList title="Failing" diagnoses={failing ?? []} />
      <FindingList title="Resolved earlier" findings={resolved} chosen={chosen} />
      {[open, all].some((page) => page.totalCount > page.items.length) && (
        <Note>
          Only the worst of {formatCount(all.totalCount)} findings are listed. Name a namespace, or zoom the timeline
          in.
        </Note>
      )}
    </div>
  );
  if (!chosen) return lists;
  return (
    <div class={place.finding ? 'split picked' : 'split'}>
      {lists}
      <Chosen place={{ finding: chosen }}>
        <FindingDetail key={chosen} id={chosen} />
      </Chosen>
    </div>
  );
}

export function FindingsView(): VNode {
  const session = useSession();
  const { untilMoment, place } = session;
  const query = useQuery(
    FindingsDocument,
    { ...untilMoment.variables, namespace: place.namespace },
    untilMoment.refresh,
  );
  return (
    <Page title="Findings" lead="What is wrong, why, and what to do." tools={<NamespaceField />}>
      <InNamespace>
        <Vitals open={query.error || isOutdated(session) ? undefined : query.data?.cluster.open} />
        <Loaded query={query}>{({ cluster }): VNode => <Findings key={place.namespace} answer={cluster} />}</Loaded>
      </InNamespace>
    </Page>
  );
}
