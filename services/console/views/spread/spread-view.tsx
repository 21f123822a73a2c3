import type { ComponentChildren, VNode } from 'preact';
import { type PodGroup, SpreadOverTimeDocument, type SpreadOverTimeQuery } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { countOf, formatDuration, wordsOf } from '../../format.js';
import { groupKeyOf, groupOf } from '../../place.js';
import { findingsIn } from '../../timeline/marks.js';
import { useSession } from '../../timeline/session.js';
import { TOPOLOGY_KEYS, type Topology, TopologyChoice, topologyOf } from '../../ui/choices.js';
import { GroupPicker } from '../../ui/group-picker.js';
import { Link, MomentLink } from '../../ui/links.js';
import { Badge, Card, EvidenceList, Outages, Page, Table } from '../../ui/parts.js';
import { Caveats, Empty, Loaded, Note } from '../../ui/states.js';
import { SpreadChart } from './spread-chart.js';

type Answer = SpreadOverTimeQuery['cluster'];
type Spread = Answer['spread'];

const MOST_POINTS = 500;
const MOST_SUGGESTIONS = 8;

function SpreadNow({ spread }: { spread: Spread }): VNode {
  return (
    <Card title="At this moment">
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
    </Card>
  );
}

function Story({ answer: { time, spread, spreadHistory: history } }: { answer: Answer }): VNode {
  const { stretch } = useSession();
  const { points, concentrations, outages, caveats } = history;
  const cutAt = points.length < MOST_POINTS ? undefined : points.at(-1)?.time;
  return (
    <div class="stack">
      {spread.caveats.map((caveat) => (
        <Note key={caveat} tone="warning">
          {caveat}
        </Note>
      ))}
      <Card title="Pods in each domain">
        <SpreadChart
          history={history}
          stretch={cutAt ? { ...stretch, toMs: Date.parse(cutAt) } : stretch}
          endMs={Date.parse(cutAt ?? time)}
        />
        {cutAt && (
          <Note tone="warning">
            The chart ends after {MOST_POINTS} changes. Zoom the timeline in to see later ones.
          </Note>
        )}
        <Caveats caveats={caveats.filter((caveat) => !spread.caveats.includes(caveat))} />
      </Card>
      <Outages outages={outages} />
      <div class="split">
        <div class="stack">
          <SpreadNow spread={spread} />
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

function OverTime({ of, topology }: { of: PodGroup; topology: Topology }): VNode {
  const { untilMoment } = useSession();
  const topologyKey = TOPOLOGY_KEYS[topology];
  const query = useQuery(
    SpreadOverTimeDocument,
    { ...untilMoment.variables, of, topologyKey, first: MOST_POINTS },
    untilMoment.refresh,
  );
  const story = ({ cluster }: SpreadOverTimeQuery): VNode => {
    const { spread, spreadHistory } = cluster;
    const hasDomains = [cluster, ...spreadHistory.points].some((each) => each.spread.domains.length > 0);
    if (spread.podsOutsideDomains === 0 || hasDomains) return <Story answer={cluster} />;
    return (
      <div class="card">
        <Empty icon="map" title={`No node of these pods has a ${topology} label`}>
          They lack <code>{topologyKey}</code>, so there is nothing to spread over.{' '}
          {topology === 'zone' && <Link to={{ by: 'node' }}>See the spread by node</Link>}
        </Empty>
      </div>
    );
  };
  return <Loaded query={query}>{story}</Loaded>;
}

function Unchosen(): VNode {
  const { marks, timeMs } = useSession();
  const findings = findingsIn(marks.data?.cluster).filter(({ openedAt }) => Date.parse(openedAt) <= timeMs);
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
          ? 'These have had findings:'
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
      {group ? <OverTime key={`${place.workload} ${topology}`} of={group} topology={topology} /> : <Unchosen />}
    </Page>
  );
}
