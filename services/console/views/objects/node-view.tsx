import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { NodePageDocument, type NodePageQuery } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { formatBytes } from '../../format.js';
import { useSession } from '../../timeline/session.js';
import { Link, MomentLink, PodLink } from '../../ui/links.js';
import { Badge, Card, Health, Page, Table } from '../../ui/parts.js';
import { Empty, Loaded } from '../../ui/states.js';
import { NodeBadges } from '../map/node-card.js';
import { RecentChanges } from './change-list.js';
import { Facts, labelsOf, resourcesOf, tagsOf } from './facts.js';
import { type Measure, NodeChart } from './node-chart.js';

type Node = NodePageQuery['cluster']['pastNodes']['items'][number];

function NodeNow({ node }: { node: Node }): VNode {
  const conditions = (
    <span class="path">
      {node.ready && <Badge tone="good">Ready</Badge>}
      <NodeBadges node={node} />
    </span>
  );
  return (
    <div class="split">
      <Card title="At this moment">
        <Facts
          facts={{
            State: node.deletedAt ? <Badge tone="muted">Deleted</Badge> : conditions,
            Deleted: node.deletedAt && <MomentLink time={node.deletedAt} />,
            Zone: node.zone,
            Allocatable: resourcesOf(node.allocatable),
            Requested: resourcesOf(node.requested),
            Usage: resourcesOf(node.usage),
            Taints: tagsOf(node.taints.map(({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`)),
            Labels: labelsOf(node.labels),
          }}
        />
      </Card>
      <Card title={`Pods (${node.pods.totalCount})`}>
        {node.pods.totalCount === 0 ? (
          <Empty icon="map" title="No pods at this moment" />
        ) : (
          <Table columns={['Pod', 'Namespace', 'Health', 'kubectl says', 'Memory']} rows={node.pods.items}>
            {(pod): ComponentChildren[] => [
              <PodLink pod={pod} />,
              pod.namespace,
              <Health health={pod.health} />,
              pod.status,
              pod.usage
                ? `${formatBytes(pod.usage.memoryBytes)} used`
                : `${formatBytes(pod.requests.memoryBytes)} requested`,
            ]}
          </Table>
        )}
      </Card>
    </div>
  );
}

export function NodeView(): VNode {
  const { place, atMoment, stretch } = useSession();
  const name = place.node ?? '';
  const [measure, setMeasure] = useState<Measure>('memory');
  const [withPods, setWithPods] = useState(false);
  const query = useQuery(NodePageDocument, { ...atMoment.variables, name }, atMoment.refresh);
  const tools = (
    <>
      <Link to={{ view: 'plan', plan: 'lose', nodes: name }} class="button">
        What if it is lost?
      </Link>
      <Link to={{ view: 'plan', plan: 'drain', nodes: name }} class="button">
        Plan its drain
      </Link>
    </>
  );
  const measurePicker = (
    <select
      aria-label="Measure"
      value={measure}
      onChange={(event): void => setMeasure(event.currentTarget.value as Measure)}
    >
      <option value="memory">Memory</option>
      <option value="cpu">CPU</option>
    </select>
  );
  const podsSwitch = (
    <label>
      <input type="checkbox" checked={withPods} onChange={(): void => setWithPods(!withPods)} /> With its pods’ changes
    </label>
  );
  return (
    <Page title={name} lead="Node" tools={tools}>
      <div class="stack">
        <Loaded query={query}>
          {({ cluster }): VNode => {
            const node = cluster.pastNodes.items.at(-1);
            return node ? <NodeNow node={node} /> : <Empty icon="clock" title="No such node up to this moment" />;
          }}
        </Loaded>
        <Card title="Load and conditions over time" tools={measurePicker}>
          <NodeChart name={name} measure={measure} stretch={stretch} />
        </Card>
        <Card title="History" tools={podsSwitch}>
          <RecentChanges filter={{ node: name, kinds: ['Node', 'Event', ...(withPods ? ['Pod'] : [])] }} />
        </Card>
      </div>
    </Page>
  );
}
