import { wayOut } from '../../analysis/index.js';
import { domainOf, HOSTNAME_LABEL, keyOf, type Node, type Pod, ZONE_LABEL } from '../../kube/index.js';
import type { Obstacle } from '../../simulator/index.js';
import { type Balancer, byEaseOfMoving } from '../balancer.js';
import { type SpreadGroup, workloadGroup } from '../groups.js';
import type { Wish } from '../relocation.js';

/** Moves one pod to a domain that has at least two fewer of the group, from the fullest domain that can give one. */
function evenOut(
  balancer: Balancer,
  group: SpreadGroup,
  reason: string,
  wishesFor: (pod: Pod, wish: Wish) => Wish[],
): string | undefined {
  const { draft } = balancer;
  if (balancer.exhaustion) return balancer.exhaustion;
  const layout = draft.groups.layout(group);
  const countAt = (node: Node): number => {
    const domain = domainOf(node, group.topologyKey);
    return domain === undefined ? Number.POSITIVE_INFINITY : (layout.get(domain)?.length ?? 0);
  };
  const countBeside = (pod: Pod): number => layout.get(draft.groups.domainOf(group, pod.nodeName))?.length ?? 0;
  const crowds = [...layout].flatMap(([domain, pods]) => (domain !== undefined && pods.length > 1 ? pods : []));
  return balancer.moveOne({
    reason,
    pods: byEaseOfMoving(draft, crowds).sort((a, b) => countBeside(b) - countBeside(a)),
    wishesFor: (pod) => {
      const most = countBeside(pod) - 2;
      return wishesFor(pod, { accepts: (node) => countAt(node) <= most, rank: countAt });
    },
  });
}

function breakUp(balancer: Balancer, group: SpreadGroup): Obstacle[] {
  const { draft } = balancer;
  const { subject } = group;
  for (let pile = draft.groups.pileUp(group); pile && wayOut(draft.state, pile); pile = draft.groups.pileUp(group)) {
    const { pods, total, domain } = pile;
    const state = `${pods.length} of the ${total} pods of ${subject.kind} ${subject.name} are ${group.topologyKey === HOSTNAME_LABEL ? 'on' : 'in'} ${domain}`;
    const piled = new Set(pods);
    const obstacle = evenOut(balancer, group, state, (pod, wish) =>
      piled.has(pod) ? balancer.preferringRoom(pod, [wish, { accepts: wish.accepts }]) : [],
    );
    if (obstacle) return [{ subject, reason: `${state}: ${obstacle}` }];
    if (subject.kind !== 'Service' && subject.kind !== 'Namespace')
      draft.levelled.set(keyOf(subject), { workload: subject, mostPerZone: 1, keptConstraints: false });
  }
  return [];
}

/** Spreads the workloads that the plan has taken on until no node that passes `isOpen` has two pods fewer than another. */
export function level(balancer: Balancer, isOpen: (node: Node) => boolean = () => true): void {
  const { draft } = balancer;
  for (const { workload, mostPerZone } of draft.levelled.values()) {
    const [zones, hosts] = [ZONE_LABEL, HOSTNAME_LABEL].map((key) => workloadGroup(draft.sandbox, workload, key)) as [
      SpreadGroup,
      SpreadGroup,
    ];
    for (const group of [zones, hosts]) {
      const wishesFor = (pod: Pod, wish: Wish): Wish[] => {
        const byZone = draft.groups.layout(zones);
        const home = draft.groups.domainOf(zones, pod.nodeName);
        // Evenness over hosts is not bought with unevenness over zones.
        const keepsZones = (zone: string | undefined): boolean =>
          zone === home || (byZone.get(zone)?.length ?? 0) < (byZone.get(home)?.length ?? 0);
        const accepts = (node: Node, index: number): boolean =>
          isOpen(node) && (wish.accepts?.(node, index) ?? true) && keepsZones(domainOf(node, ZONE_LABEL));
        return [balancer.sparingPreferences(pod, balancer.withRoom(pod, { ...wish, accepts }))];
      };
      const most = group === zones ? mostPerZone : 1;
      const isUneven = (): boolean => [...draft.groups.layout(group).values()].some(({ length }) => length > most);
      while (isUneven() && !evenOut(balancer, group, `evens out ${workload.kind} ${workload.name}`, wishesFor));
    }
  }
}

/** No needless concentration. A workload that had one ends spread evenly, not just below the threshold. */
export function mendSpread(balancer: Balancer): Obstacle[] {
  const obstacles = balancer.draft.groups.all(balancer.limits.namespace).flatMap((group) => breakUp(balancer, group));
  level(balancer);
  return obstacles;
}
