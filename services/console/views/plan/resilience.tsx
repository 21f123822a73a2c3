import type { ComponentChildren, VNode } from 'preact';
import { type Recovery, ResilienceDocument, type ResilienceQuery } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { countOf, groupBy } from '../../format.js';
import { isInFullSight, useSession } from '../../timeline/session.js';
import { TOPOLOGY_KEYS, type Topology, TopologyChoice, topologyOf } from '../../ui/choices.js';
import { Link, RefLink } from '../../ui/links.js';
import { Badge, Card, Table, useFirst } from '../../ui/parts.js';
import { Empty, Loaded } from '../../ui/states.js';
import type { PickedNode } from './node-picker.js';

type Answer = ResilienceQuery['cluster'];

const RECOVERIES: Readonly<Record<Recovery, string>> = {
  YES: 'Yes, elsewhere',
  NEEDS_CAPACITY: 'Needs more nodes',
  NEVER: 'Not by itself',
};

function Domain({
  name,
  nodes,
  exposures,
}: {
  name: string;
  nodes: readonly string[];
  exposures: Answer['resilience'];
}): VNode {
  const isSure = isInFullSight(useSession());
  return (
    <Card
      title={`If ${name} is lost`}
      tools={<Link to={{ plan: 'lose', nodes: nodes.join(',') }}>Simulate losing {countOf(nodes.length, 'node')}</Link>}
    >
      {exposures.length === 0 ? (
        <p>
          {isSure && <Badge tone="good">✓ Survives</Badge>} No workload {!isSure && 'that the twin sees '}goes down or
          below its budget.
        </p>
      ) : (
        <Table columns={['Workload', 'Ready pods', 'Effect', 'Recovers']} rows={exposures}>
          {({ workload, readyBefore, readyAfter, recovers }): ComponentChildren[] => [
            <RefLink to={workload} />,
            `${readyBefore} → ${readyAfter}`,
            readyAfter === 0 ? <Badge tone="critical">Down</Badge> : <Badge tone="warning">Below budget</Badge>,
            RECOVERIES[recovers],
          ]}
        </Table>
      )}
    </Card>
  );
}

function Domains({
  exposed,
  nodes,
  topology,
}: {
  exposed: Answer['resilience'];
  nodes: readonly PickedNode[];
  topology: Topology;
}): VNode {
  const exposures = groupBy(exposed, ({ domain }) => domain);
  const members = groupBy(nodes, ({ zone, hostname, name }) =>
    topology === 'zone' ? (zone ?? '') : (hostname ?? name),
  );
  const [shown, more] = useFirst([...new Set([...exposures.keys(), ...members.keys()])].filter(Boolean), 12);
  if (shown.length === 0)
    return (
      <div class="card">
        <Empty icon="map" title={topology === 'zone' ? 'No node has a zone label' : 'No nodes at this moment'} />
      </div>
    );
  return (
    <>
      <div class="domains">
        {shown.map((name) => (
          <Domain
            key={name}
            name={name}
            nodes={members.get(name)?.map((node) => node.name) ?? []}
            exposures={exposures.get(name) ?? []}
          />
        ))}
      </div>
      {more}
    </>
  );
}

function Exposures({ nodes, topology }: { nodes: readonly PickedNode[]; topology: Topology }): VNode {
  const { atMoment } = useSession();
  const query = useQuery(
    ResilienceDocument,
    { ...atMoment.variables, topologyKey: TOPOLOGY_KEYS[topology] },
    atMoment.refresh,
  );
  return (
    <Loaded query={query}>
      {({ cluster }): VNode => <Domains exposed={cluster.resilience} nodes={nodes} topology={topology} />}
    </Loaded>
  );
}

export function Resilience({ nodes }: { nodes: readonly PickedNode[] }): VNode {
  const topology = topologyOf(useSession().place, nodes.some(({ zone }) => zone) ? 'zone' : 'node');
  return (
    <>
      <div class="tools options">
        <TopologyChoice value={topology} />
      </div>
      <Exposures key={topology} nodes={nodes} topology={topology} />
    </>
  );
}
