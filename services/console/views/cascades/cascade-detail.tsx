import type { ComponentChildren, VNode } from 'preact';
import type { CascadeDetailQuery } from '../../api/generated/operations.js';
import { formatBytes, formatDuration, isWithheld, listOf, shortNameOf, wordsOf } from '../../format.js';
import { go } from '../../place.js';
import { type Stretch, useSession } from '../../timeline/session.js';
import type { Pin } from '../../ui/chart.js';
import { Icon } from '../../ui/icon.js';
import { MomentLink, NodeLink, PodLink } from '../../ui/links.js';
import { Badge, Card, EvidenceList, Outages, Stat, Table } from '../../ui/parts.js';
import { Caveats } from '../../ui/states.js';
import { NodeChart } from '../objects/node-chart.js';

type Cascade = NonNullable<CascadeDetailQuery['cluster']['evictionCascade']>;
type Eviction = Cascade['evictions'][number];

const LEAD_IN_MS = 120_000;
const LEAD_OUT_MS = 30_000;
const MOST_PINS = 40;
const MOST_NAMED_PINS = 8;

function podNameOf(pod: { namespace: string; name: string }): string {
  return shortNameOf({ ...pod, kind: 'Pod' });
}

/** Long enough before it to show the growth that set it off. */
function stretchOf({ startedAt, endedAt, evictions }: Cascade, record: Stretch): Stretch {
  const endMs = Date.parse(endedAt ?? evictions.at(-1)?.time ?? startedAt);
  return {
    fromMs: Math.max(Date.parse(startedAt) - LEAD_IN_MS, record.fromMs),
    toMs: Math.min(endMs + LEAD_OUT_MS, record.toMs),
  };
}

function pinsOf({ evictions, culprit }: Cascade, node: string): Pin[] {
  const numbered = evictions
    .map((eviction, index) => ({ ...eviction, number: index + 1 }))
    .filter(({ nodeName }) => nodeName === node);
  return numbered.slice(0, MOST_PINS).map(({ pod, time, needless, number }) => {
    const isCulprit = pod.uid === culprit?.uid;
    return {
      timeMs: Date.parse(time),
      label: isCulprit && numbered.length <= MOST_NAMED_PINS ? `${number} culprit` : String(number),
      title: `${podNameOf(pod)} was evicted${needless ? ' needlessly' : ''}`,
      tone: isCulprit ? 'critical' : needless ? 'warning' : 'accent',
    };
  });
}

function Replacement({ eviction: { replacement, recoveredAt, time, nodeName } }: { eviction: Eviction }): VNode {
  return (
    <span class="path">
      <NodeLink name={nodeName} />
      <Icon name="arrow" />
      {!replacement ? (
        <span class="faint">no replacement so far</span>
      ) : replacement.nodeName ? (
        <NodeLink name={replacement.nodeName} />
      ) : (
        <span class="faint">no node</span>
      )}
      {replacement && (
        <small>
          <PodLink pod={replacement} />,{' '}
          {recoveredAt
            ? `ready after ${formatDuration(Date.parse(recoveredAt) - Date.parse(time))}`
            : 'not ready so far'}
        </small>
      )}
    </span>
  );
}

function Evictions({ cascade: { evictions, culprit } }: { cascade: Cascade }): VNode {
  const isMeasured = evictions.some(({ memoryBytes }) => memoryBytes !== null);
  return (
    <Table columns={['#', 'Time', 'Pod', ...(isMeasured ? ['Memory'] : []), 'Its replacement']} rows={evictions}>
      {(eviction, index): ComponentChildren[] => [
        index + 1,
        <MomentLink time={eviction.time} sequence={eviction.sequence} />,
        <span class="path" title={eviction.message ?? undefined}>
          <PodLink pod={eviction.pod} />
          {eviction.pod.uid === culprit?.uid && <Badge tone="critical">Culprit</Badge>}
          {eviction.needless && <Badge tone="warning">Needless</Badge>}
          <small>
            {isWithheld(eviction.pod) ? 'Not yours to see' : eviction.pod.namespace}
            {eviction.causedBy && `, pushed out by the replacement of ${podNameOf(eviction.causedBy.pod)}`}
          </small>
        </span>,
        ...(isMeasured ? [eviction.memoryBytes === null ? '' : formatBytes(eviction.memoryBytes)] : []),
        <Replacement eviction={eviction} />,
      ]}
    </Table>
  );
}

export function CascadeDetail({ cascade, knownUntilMs }: { cascade: Cascade; knownUntilMs: number }): VNode {
  const { place, record } = useSession();
  const { cause, nodeNames, summary, evictions, culprit, startedAt, endedAt } = cascade;
  const node = nodeNames.find((name) => name === place.node) ?? nodeNames[0];
  const needless = evictions.filter((eviction) => eviction.needless).length;
  const nodePicker = nodeNames.length > 1 && (
    <select aria-label="Node" value={node} onChange={(event): void => go({ node: event.currentTarget.value })}>
      {nodeNames.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <div class="stack">
      <Card title={`${wordsOf(cause)} on ${listOf(nodeNames)}`}>
        <p class="summary">{summary}</p>
        <dl class="stats plain">
          <Stat label="Evicted" detail={cascade.depth > 1 && `in a chain of ${cascade.depth}`}>
            {evictions.length}
          </Stat>
          {needless > 0 && (
            <Stat label="Needless victims" tone="warning">
              {needless}
            </Stat>
          )}
          {cascade.rejectedAdmissions > 0 && <Stat label="Refused by the kubelet">{cascade.rejectedAdmissions}</Stat>}
          <Stat label="Lasted" detail={!endedAt && 'so far'}>
            {formatDuration((endedAt ? Date.parse(endedAt) : knownUntilMs) - Date.parse(startedAt))}
          </Stat>
          {culprit && (
            <Stat label="Culprit">
              <PodLink pod={culprit} />
            </Stat>
          )}
        </dl>
        <Caveats caveats={cascade.caveats} />
      </Card>
      {node && (
        <Card title={`Memory of ${node}, with its evictions`} tools={nodePicker}>
          <NodeChart
            key={node}
            name={node}
            measure="memory"
            stretch={stretchOf(cascade, record)}
            pins={pinsOf(cascade, node)}
          />
        </Card>
      )}
      <Card
        title="Evictions"
        tools={needless > 0 && <small>Needless: evicting the culprit alone would have been enough.</small>}
      >
        <Evictions cascade={cascade} />
      </Card>
      <Outages outages={cascade.outages} />
      <Card title="Evidence">
        <EvidenceList evidence={cascade.evidence} />
      </Card>
    </div>
  );
}
