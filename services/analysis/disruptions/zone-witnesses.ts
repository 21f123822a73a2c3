import {
  type Change,
  type ClusterState,
  domainOf,
  type History,
  type Mark,
  type Node,
  scopes,
  ZONE_LABEL,
} from '../../kube/index.js';

/** A zone, and the name of its node that is likeliest to take any pod. */
type Witness = readonly [zone: string, nodeName: string];

const TOPIC = 'zone-witnesses';

export function zoneOf(node: Node): string | undefined {
  return domainOf(node, ZONE_LABEL);
}

function reluctanceOf({ ready, cordoned, taints }: Node): number {
  return Number(!ready) + Number(cordoned) + taints.length;
}

/** Notes the zones anew when this change may have altered them, so that listing them needs no reading of all nodes. */
export function witnessMarks(
  { model, before, type }: Change<Node>,
  state: ClusterState,
): Pick<Mark, 'topic' | 'key' | 'data'>[] {
  const zones = state.setOf(scopes.kind('Node')).by(zoneOf);
  const zone = zoneOf(model);
  const isAltered = before
    ? type === 'DELETED' || zoneOf(before) !== zone || reluctanceOf(before) !== reluctanceOf(model)
    : zone !== undefined && zones.get(zone).least(reluctanceOf) === model;
  if (!isAltered) return [];
  const data = zones.entries().map(([name, nodes]): Witness => [name, nodes.least(reluctanceOf)?.name ?? '']);
  return [{ topic: TOPIC, key: '', data: data.sort() }];
}

/** One node of every zone. Undefined where the record does not tell. */
export function zoneWitnesses(history: History): Node[] | undefined {
  const [mark] = history.marks<readonly Witness[]>(TOPIC, '', { limit: 1, newestFirst: true });
  const nodes = mark?.data.flatMap(([zone, name]) => {
    const node = history.state.node(name);
    return node && zoneOf(node) === zone ? node : [];
  });
  return nodes?.length === mark?.data.length ? nodes : undefined;
}
