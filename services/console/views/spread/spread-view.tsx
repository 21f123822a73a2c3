import type { ComponentChildren, VNode } from 'preact';
import { type PodGroup, SpreadNowDocument, SpreadOverTimeDocument } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { countOf, formatDuration, wordsOf } from '../../format.js';
import { groupKeyOf, groupOf } from '../../place.js';
import { findingsIn } from '../../timeline/marks.js';
import { useSession } from '../../timeline/session.js';
import { TOPOLOGY_KEYS, TopologyChoice, topologyOf } from '../../ui/choices.js';
import { GroupPicker } from '../../ui/group-picker.js';
import { Link, MomentLink } from '../../ui/links.js';
import { Badge, Card, EvidenceList, Outages, Page, Table } from '../../ui/parts.js';
import { Caveats, Empty, Loaded, Note } from '../../ui/states.js';
import { SpreadChart, type SpreadHistory } from './spread-chart.js';

interface Question {
  readonly of: PodGroup;
  readonly topologyKey: string;
}

const MOST_POINTS = 500;
const MOST_SUGGESTIONS = 8;

function SpreadNow(question: Question): VNode {
  const { atMoment } = useSession();
  const query = useQuery(SpreadNowDocument, { ...atMoment.variables, ...question }, atMoment.refresh);
  return (
    <Card title="At this moment">
      <Loaded query={query}>
        {({ cluster: { spread } }): VNode => (
          <>
            <p>
              {countOf(spread.pods, 'pod')}, {spread.ready} ready, with a skew of {spread.skew}.
            </p>
            <Table
              columns={['Domain', 'Pods', 'Ready', '']}
              rows={spread.domains.toSorted((a, b) => Math.sign(b.pods) - Math.sign(a.pods))}
            >
              {({ name, pods, ready, eligible }): ComponentChildren[] => [
                name,
                pods,
                ready,
                !eligible && <Badge tone="muted">Takes no pods</Badge>,
              ]}
            </Table>
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Story({ history, question }: { history: SpreadHistory; question: Question }): VNode {
  const { stretch } = useSession();
  const { points, concentrations, outages, caveats } = history;
  const cutAt = points.length < MOST_POINTS ? undefined : points.at(-1)?.time;
  return (
    <div class="stack">
      <Card title="Pods in each domain">
        <SpreadChart history={history} stretch={cutAt ? { ...stretch, toMs: Date.parse(cutAt) } : stretch} />
        {cutAt && (
          <Note tone="warning">
            The chart ends after {MOST_POINTS} changes. Zoom the timeline in to see later ones.
          </Note>
        )}
        <Caveats caveats={caveats} />
      </Card>
      <Outages outages={outages} />
      <div class="split">
        <div class="stack">
          <SpreadNow {...question} />
          {concentrations.map(({ domain, from, to, evidence }) => (
            <Card key={from} title={`All on ${domain}`}>
              <p>
                From <MomentLink time={from} />
                {to ? `, for ${formatDuration(Date.parse(to) - Date.parse(from))}` : ' onwards'}. These moves led there:
              </p>
              <EvidenceList evidence={evidence} />
            </Card>
          ))}
        </div>
        <Card title="Each change and its cause">
          <Table
            columns={['Time', 'Cause', 'What happened', 'Ready']}
            rows={points.slice(
              Math.max(
                points.findIndex(({ spread }) => spread.pods > 0),
                0,
              ),
            )}
            timeOf={({ time }): string => time}
          >
            {({ time, sequence, cause, summary, spread }): ComponentChildren[] => [
              <MomentLink time={time} sequence={sequence} />,
              <span class="unbroken">{sequence === points[0]?.sequence ? 'Start' : wordsOf(cause)}</span>,
              summary,
              `${spread.ready}/${spread.pods}`,
            ]}
          </Table>
        </Card>
      </div>
    </div>
  );
}

function OverTime(question: Question): VNode {
  const { overStretch } = useSession();
  const query = useQuery(
    SpreadOverTimeDocument,
    { ...overStretch.variables, ...question, first: MOST_POINTS },
    overStretch.refresh,
  );
  return (
    <Loaded query={query}>
      {({ cluster }): VNode => <Story history={cluster.spreadHistory} question={question} />}
    </Loaded>
  );
}

function Unchosen(): VNode {
  const findings = findingsIn(useSession().marks.data?.cluster);
  const troubled = findings
    .filter(
      ({ kind, subject }) =>
        /^(OUTAGE|CONCENTRATED|SPREAD_VIOLATED|DEGRADED)$/.test(kind) &&
        subject.namespace &&
        subject.kind !== 'Service',
    )
    .map(({ subject }) => groupKeyOf(subject));
  const suggestions = [...new Set(troubled)].slice(0, MOST_SUGGESTIONS);
  return (
    <div class="card">
      <Empty icon="spread" title="Choose a workload">
        {suggestions.length > 0
          ? 'These had findings in this stretch:'
          : 'Its pods are stacked by node or by zone, with the cause of each change.'}
        <span class="chips">
          {suggestions.map((workload) => (
            <Link key={workload} to={{ workload }}>
              {workload}
            </Link>
          ))}
        </span>
      </Empty>
    </div>
  );
}

export function SpreadView(): VNode {
  const { place } = useSession();
  const group = groupOf(place);
  const topology = topologyOf(place, 'node');
  const tools = (
    <>
      <GroupPicker none="Choose a workload" />
      <TopologyChoice value={topology} />
    </>
  );
  return (
    <Page
      title="Spread"
      lead={place.workload ?? 'Where a workload’s pods were over time, and why they moved.'}
      tools={tools}
    >
      {group ? (
        <OverTime key={`${place.workload} ${topology}`} of={group} topologyKey={TOPOLOGY_KEYS[topology]} />
      ) : (
        <Unchosen />
      )}
    </Page>
  );
}
