import type { ComponentChildren, VNode } from 'preact';
import type { LoadsFragment, MoveFieldsFragment, ObstacleFieldsFragment } from '../../api/generated/operations.js';
import { isWithheld, listOf } from '../../format.js';
import { Icon } from '../../ui/icon.js';
import { NodeLink, PodLink, RefLink } from '../../ui/links.js';
import { type Tone, unfinishedOf } from '../../ui/looks.js';
import { Badge, Card, Meter, Table } from '../../ui/parts.js';
import { NodeBadges } from '../map/node-card.js';

type LoadedNode = LoadsFragment['nodes'][number];

function loadOf(node: LoadedNode | undefined): number | undefined {
  return node?.utilization ? Math.max(node.utilization.cpu, node.utilization.memory) : undefined;
}

export function highestLoadOf({ nodes }: LoadsFragment): number {
  return nodes.reduce(
    (highest, node) => (node.ready && node.schedulable ? Math.max(highest, loadOf(node) ?? 0) : highest),
    0,
  );
}

/** The nodes that change come first. */
export function BeforeAndAfter({ before, after }: { before: LoadsFragment; after: LoadsFragment }): VNode {
  const afterwards = new Map(after.nodes.map((node) => [node.name, node]));
  const rows = before.nodes
    .map((was) => ({ was, is: afterwards.get(was.name) }))
    .map((pair) => ({ ...pair, isSame: JSON.stringify(pair.was) === JSON.stringify(pair.is) }))
    .sort((a, b) => Number(a.isSame) - Number(b.isSame));
  return (
    <Card title="Before and after" tools={<small>Load is the larger of CPU and memory.</small>}>
      <Table columns={['Node', 'Load before', 'Load after', 'Pods']} rows={rows}>
        {({ was, is }): ComponentChildren[] => [
          <span class="path">
            <NodeLink name={was.name} />
            {is ? <NodeBadges node={is} /> : <Badge tone="muted">Gone</Badge>}
          </span>,
          <Meter share={loadOf(was)} />,
          <Meter share={is?.ready ? loadOf(is) : undefined} />,
          `${unfinishedOf(was.pods.health)} → ${is?.ready || !was.ready ? unfinishedOf(is?.pods.health ?? []) : 0}`,
        ]}
      </Table>
    </Card>
  );
}

export function Moves({ moves }: { moves: readonly MoveFieldsFragment[] }): VNode | null {
  if (moves.length === 0) return null;
  return (
    <Card title="Moves">
      <Table columns={['Pod', 'Goes', 'Why']} rows={moves}>
        {({ pod, from, to, alternatives, certain, reason }): ComponentChildren[] => [
          <span class="path">
            <PodLink pod={pod} />
            {!isWithheld(pod) && <small>{pod.namespace}</small>}
          </span>,
          <span class="path">
            {from ?? 'no node'}
            <Icon name="arrow" />
            {to ? <b>{to}</b> : <Badge tone="critical">Nowhere</Badge>}
            {to && (alternatives.length > 0 || !certain) && (
              <small>
                {alternatives.length > 0
                  ? `or equally ${listOf(alternatives).replace(' and ', ' or ')}`
                  : 'likely, not certain'}
              </small>
            )}
          </span>,
          reason,
        ]}
      </Table>
    </Card>
  );
}

export function Obstacles({
  title,
  tone,
  obstacles,
}: {
  title: string;
  tone?: Tone;
  obstacles: readonly ObstacleFieldsFragment[];
}): VNode | null {
  if (obstacles.length === 0) return null;
  return (
    <Card title={title} tone={tone}>
      <Table columns={['What', 'Why']} rows={obstacles}>
        {({ subject, reason }): ComponentChildren[] => [<RefLink to={subject} withKind />, reason]}
      </Table>
    </Card>
  );
}
