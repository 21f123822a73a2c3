import {
  type ClusterState,
  isActive,
  isReady,
  type ModelSet,
  type Pod,
  type PodSpec,
  type PortId,
  podsMatching,
  type Service,
} from '../../kube/index.js';

export function declares({ ports }: PodSpec, target: PortId): boolean {
  return ports?.some(({ name, port }) => name === target || port === target) ?? false;
}

function hasAddress(pod: Pod): boolean {
  return isActive(pod) && pod.phase === 'Running';
}

/** The pods that a Service sends traffic to, ports aside. */
export function endpointsOf(state: ClusterState, service: Service): ModelSet<Pod> {
  return podsMatching(state, service.namespace ?? '', service.selector).where(
    service.publishesUnready ? hasAddress : isReady,
  );
}

/**
 * The Service's target ports that none of these pods declares. A name must be declared to lead anywhere. A number need
 * not be, so it only counts against the Service if it took the place of one that was.
 */
export function undeclaredTargets({ ports = [] }: Service, specs: readonly PodSpec[]): PortId[] {
  return ports.map(({ target }) => target).filter((target) => !specs.some((spec) => declares(spec, target)));
}
