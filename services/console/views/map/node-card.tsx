import type { VNode } from 'preact';
import { memo } from 'preact/compat';
import type { ClusterMapQuery, MapPodsFieldsFragment, NodeStateFragment } from '../../api/generated/operations.js';
import { go, placeOfRef } from '../../place.js';
import { type Affixes, Clipped } from '../../ui/clipped.js';
import { Link } from '../../ui/links.js';
import { HEALTH_LOOKS, type MapHealth } from '../../ui/looks.js';
import { Badge, Health, HealthSign, Meter } from '../../ui/parts.js';

export type MapNode = ClusterMapQuery['cluster']['map']['nodes'][number];
export type PodRow = [namespace: string, name: string, workload: string | null, health: MapHealth];

export interface Drawing {
  /** With few pods, each has its name on it. */
  readonly isNamed: boolean;
  /** As in the address: `shop/deployment/web`, or `shop`. */
  readonly group?: string;
  /** What the names of all nodes share. */
  readonly affixes?: Affixes;
}

export function rowsOf({ rows }: MapPodsFieldsFragment): PodRow[] | null {
  return rows as PodRow[] | null;
}

export function isIn(group: string | undefined, [namespace, , workload]: PodRow): boolean {
  return group === namespace || group === `${namespace}/${workload}`;
}

export function NodeBadges({
  node,
}: {
  node: Omit<NodeStateFragment, 'name' | 'zone' | 'silent'> & { silent?: boolean };
}): VNode {
  return (
    <>
      {!node.ready && <Badge tone="critical">Not ready</Badge>}
      {node.silent && <Badge tone="doubt">Silent</Badge>}
      {node.pressures.map((pressure) => (
        <Badge key={pressure} tone="critical">
          {pressure.replace('Pressure', ' pressure')}
        </Badge>
      ))}
      {!node.schedulable && <Badge tone="warning">Cordoned</Badge>}
    </>
  );
}

function titleOf([namespace, name, , health]: PodRow): string {
  return `${namespace}/${name}\n${HEALTH_LOOKS[health].label}`;
}

function NamedPod({ row, group }: { row: PodRow; group?: string }): VNode {
  const [namespace, name, , health] = row;
  const look = HEALTH_LOOKS[health];
  return (
    <li class={`pod tone-${look.tone}`} data-health={health} data-chosen={group && isIn(group, row)}>
      <Link to={placeOfRef({ kind: 'Pod', namespace, name })} title={titleOf(row)}>
        <HealthSign health={health} />
        <Clipped name={name} />
        <small class={health === 'SERVING' ? 'unseen' : undefined}>{look.label}</small>
      </Link>
    </li>
  );
}

/** Thousands of these are on the page, so each is one element. The node's page lists the same pods as links. */
function PodSquares({ rows, group }: { rows: readonly PodRow[]; group?: string }): VNode {
  const onClick = ({ target, currentTarget }: MouseEvent): void => {
    const [namespace, name] = rows[[...(currentTarget as Element).children].indexOf(target as Element)] ?? [];
    if (namespace && name) go(placeOfRef({ kind: 'Pod', namespace, name }));
  };
  const serving = rows.filter(([, , , health]) => health === 'SERVING').length;
  const present = rows.filter(([, , , health]) => health !== 'GONE').length;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the keyboard reaches these pods through the node's page
    <div class="squares" role="img" aria-label={`${serving} of ${present} pods serving`} onClick={onClick}>
      {rows.map((row) => {
        const [namespace, name, , health] = row;
        const { tone, glyph } = HEALTH_LOOKS[health];
        return (
          <i
            key={`${namespace}/${name}`}
            class={`sign tone-${tone}`}
            data-health={health}
            data-glyph={glyph}
            data-chosen={group && isIn(group, row)}
            title={titleOf(row)}
          />
        );
      })}
    </div>
  );
}

export function Pods({ pods, isNamed, group }: Drawing & { pods: MapPodsFieldsFragment }): VNode {
  const rows = rowsOf(pods);
  if (!rows)
    return (
      <p class="legend">
        {pods.health.map(({ health, count }) => (
          <Health key={health} health={health} count={count} />
        ))}
        {pods.chosen > 0 && <Badge tone="accent">{pods.chosen} chosen</Badge>}
      </p>
    );
  if (rows.length === 0) return <p class="faint no-pods">No pods</p>;
  if (!isNamed) return <PodSquares rows={rows} group={group} />;
  return (
    <ul class="pods">
      {rows.map((row) => (
        <NamedPod key={`${row[0]}/${row[1]}`} row={row} group={group} />
      ))}
    </ul>
  );
}

function Card({ node, ...drawing }: Drawing & { node: MapNode }): VNode {
  const isDown = !node.ready || node.silent;
  return (
    <article
      class={`node${isDown ? ' down' : ''}${node.schedulable ? '' : ' cordoned'}${node.pods.chosen > 0 ? ' holds-chosen' : ''}`}
      aria-label={node.name}
    >
      <header>
        <Link to={{ view: 'node', node: node.name }} class="ref" title={node.name}>
          <Clipped name={node.name} affixes={drawing.affixes} />
        </Link>
        <NodeBadges node={node} />
      </header>
      <div class="meters">
        <Meter label="CPU" share={node.utilization?.cpu} />
        <Meter label="Mem" share={node.utilization?.memory} />
      </div>
      <Pods pods={node.pods} {...drawing} />
    </article>
  );
}

const spellings: WeakMap<MapNode, string> = new WeakMap();

function spelling(node: MapNode): string | undefined {
  if (!spellings.has(node)) spellings.set(node, JSON.stringify(node));
  return spellings.get(node);
}

/** From one frame of a replay to the next, few nodes differ. */
export const NodeCard: typeof Card = memo(
  Card,
  (before, after) =>
    before.group === after.group &&
    before.isNamed === after.isNamed &&
    before.affixes?.head === after.affixes?.head &&
    before.affixes?.tail === after.affixes?.tail &&
    spelling(before.node) === spelling(after.node),
) as typeof Card;
