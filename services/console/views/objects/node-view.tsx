import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { NodePageDocument, type NodePageQuery } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { useSession } from '../../timeline/session.js';
import { Link, MomentLink, PodLink } from '../../ui/links.js';
import { Badge, Card, Page } from '../../ui/parts.js';
import { Empty, Loaded } from '../../ui/states.js';
import { NodeBadges } from '../map/node-card.js';
import { RecentChanges } from './change-list.js';
import { DiagnosisCard, useDiagnosis } from './diagnosis-card.js';
import { Facts, labelsOf, resourcesOf, tagsOf } from './facts.js';
import { type Measure, NodeChart } from './node-chart.js';
import { PodTable } from './pod-table.js';

type Node = NodePageQuery['cluster']['pastNodes']['items'][number];

function NodeNow({ node }: { node: Node }): VNode {
  const conditions = (
    <span class="path">
      {node.ready && !node.silent && <Badge tone="good">Ready</Badge>}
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
            Requested: !node.deletedAt && resourcesOf(node.requested),
            [node.silent ? 'Last usage' : 'Usage']: !node.deletedAt && resourcesOf(node.usage),
            Taints: tagsOf(node.taints.map(({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`)),
            Labels: labelsOf(node.labels),
          }}
        />
      </Card>
      {node.deletedAt ? (
        <Card title="Pods that it held when it was deleted">
          <p class="chips">
            {node.pods.items.map((pod) => (
              <PodLink key={pod.uid} pod={pod} />
            ))}
          </p>
          {node.pods.totalCount === 0 && <p class="faint">None.</p>}
        </Card>
      ) : (
        <PodTable pods={node.pods} beside="Namespace" />
      )}
    </div>
  );
}

export function NodeView(): VNode {
  const { place, atMoment, stretch } = useSession();
  const name = place.node ?? '';
  const [measure, setMeasure] = useState<Measure>('memory');
  const [withPods, setWithPods] = useState(false);
  const query = useQuery(NodePageDocument, { ...atMoment.variables, name }, atMoment.refresh);
  const node = query.data?.cluster.pastNodes.items.at(-1);
  const diagnosis = useDiagnosis(node && { kind: 'Node', name });
  const tools = node && !node.deletedAt && (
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
        {node && <DiagnosisCard query={diagnosis} />}
        <Loaded query={query}>
          {(): VNode =>
            node ? <NodeNow node={node} /> : <Empty icon="clock" title="No such node up to this moment" />
          }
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
