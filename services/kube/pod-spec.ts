import { conditionOf, type Fields, fieldsOf, isFields, itemsOf, numberOf, textOf, unlessEmpty } from './manifest.js';
import { type PlacementRules, placementRulesOf } from './placement-rules.js';
import { type PodReference, podReferencesOf } from './pod-references.js';
import { maxResources, type ResourceList, resourceListOf } from './quantity.js';
import { type Container, effectiveRequests, type RequestSources } from './requests.js';
import type { NamedPort } from './traffic-models.js';

/** For a pod that sets no `terminationGracePeriodSeconds`. */
export const DEFAULT_GRACE_SECONDS: number = 30;

export interface HostPort {
  readonly port: number;
  readonly protocol: string;
  readonly ip: string;
}

/** What decides where a pod can run. Replicas read from history share one such object, so it can key a WeakMap. */
export interface PodSpec extends RequestSources, PlacementRules {
  /** Effective requests. */
  readonly requests: ResourceList;
  readonly priority: number;
  readonly priorityClassName?: string;
  readonly neverPreempts?: true;
  /** Absent for the default scheduler. */
  readonly schedulerName?: string;
  readonly schedulingGates?: readonly string[];
  readonly hostPorts?: readonly HostPort[];
  /** The ports that its containers declare. They may listen on others too. */
  readonly ports?: readonly NamedPort[];
  readonly references?: readonly PodReference[];
  readonly claimNames?: readonly string[];
  /** Types of its other volumes (`emptyDir`, `hostPath`, `ephemeral`, `csi`), without those projected from the API. */
  readonly volumeTypes?: readonly string[];
  readonly hasResourceClaims?: true;
  /** Absent means Always. */
  readonly restartPolicy?: string;
  readonly terminationGraceSeconds?: number;
  /** It sets `activeDeadlineSeconds`. */
  readonly hasDeadline?: true;
}

const NOT_LISTED_VOLUME_FIELDS: ReadonlySet<string> = new Set([
  'name',
  'projected',
  'secret',
  'configMap',
  'downwardAPI',
  'persistentVolumeClaim',
]);

function optionalResources(quantities: unknown): ResourceList | undefined {
  return isFields(quantities) && Object.keys(quantities).length > 0 ? resourceListOf(quantities) : undefined;
}

function containerOf(container: Fields, role: Container['role'], status: Fields): Container {
  const name = textOf(container.name) ?? '';
  const resources = fieldsOf(container.resources);
  const limits = resourceListOf(resources.limits);
  // The API server does this too, but a manifest given for placement has not been through it.
  let requests = resourceListOf(resources.requests);
  for (const resource in limits)
    if (!(resource in requests)) requests = { ...requests, [resource]: limits[resource] ?? 0 };
  const actual = itemsOf(role ? status.initContainerStatuses : status.containerStatuses).find(
    (each) => each.name === name,
  );
  if (role !== 'init' && isFields(actual?.resources)) {
    const held = maxResources(resourceListOf(actual.resources.requests), resourceListOf(actual.allocatedResources));
    requests = conditionOf(status, 'PodResizePending')?.reason === 'Infeasible' ? held : maxResources(requests, held);
  }
  return { name, image: textOf(container.image), role, requests, limits };
}

function hostPortsOf(containers: readonly Fields[], onHostNetwork: boolean): HostPort[] {
  const ports: HostPort[] = [];
  for (const container of containers) {
    for (const { hostPort, containerPort, protocol, hostIP } of itemsOf(container.ports)) {
      const port = numberOf(hostPort) || (onHostNetwork && numberOf(containerPort));
      if (port) ports.push({ port, protocol: textOf(protocol) ?? 'TCP', ip: textOf(hostIP) ?? '0.0.0.0' });
    }
  }
  return ports;
}

function declaredPortsOf(containers: readonly Fields[]): NamedPort[] {
  const declared: NamedPort[] = [];
  for (const { ports } of containers)
    for (const { name, containerPort } of itemsOf(ports))
      declared.push({ name: textOf(name), port: numberOf(containerPort) ?? 0 });
  return declared;
}

function volumesOf(volumes: readonly Fields[]): Pick<PodSpec, 'claimNames' | 'volumeTypes'> {
  const claimNames: string[] = [];
  const types = new Set<string>();
  for (const volume of volumes) {
    const claimName = textOf(fieldsOf(volume.persistentVolumeClaim).claimName);
    if (claimName) claimNames.push(claimName);
    for (const field in volume) if (!NOT_LISTED_VOLUME_FIELDS.has(field)) types.add(field);
  }
  return { claimNames: unlessEmpty(claimNames), volumeTypes: unlessEmpty([...types]) };
}

function unlessDefault(value: unknown, usual: string): string | undefined {
  return value === usual ? undefined : textOf(value);
}

export function podSpecOf(spec: Fields, status: Fields = {}): PodSpec {
  const initial = itemsOf(spec.initContainers);
  const main = itemsOf(spec.containers);
  const isSidecar = (container: Fields): boolean => container.restartPolicy === 'Always';
  const lasting = [...initial.filter(isSidecar), ...main];
  const sources: RequestSources = {
    containers: [
      ...initial.map((container) => containerOf(container, isSidecar(container) ? 'sidecar' : 'init', status)),
      ...main.map((container) => containerOf(container, undefined, status)),
    ],
    podRequests: optionalResources(fieldsOf(spec.resources).requests),
    podLimits: optionalResources(fieldsOf(spec.resources).limits),
    overhead: optionalResources(spec.overhead),
  };
  return {
    containers: sources.containers,
    podRequests: sources.podRequests,
    podLimits: sources.podLimits,
    overhead: sources.overhead,
    requests: effectiveRequests(sources),
    priority: numberOf(spec.priority) ?? 0,
    priorityClassName: textOf(spec.priorityClassName),
    neverPreempts: spec.preemptionPolicy === 'Never' || undefined,
    schedulerName: unlessDefault(spec.schedulerName, 'default-scheduler'),
    schedulingGates: unlessEmpty(itemsOf(spec.schedulingGates).map(({ name }) => textOf(name) ?? '')),
    hostPorts: unlessEmpty(hostPortsOf(lasting, spec.hostNetwork === true)),
    ports: unlessEmpty(declaredPortsOf(lasting)),
    references: unlessEmpty(podReferencesOf(spec, [...initial, ...main])),
    hasResourceClaims: itemsOf(spec.resourceClaims).length > 0 || undefined,
    restartPolicy: unlessDefault(spec.restartPolicy, 'Always'),
    terminationGraceSeconds: numberOf(spec.terminationGracePeriodSeconds),
    hasDeadline: numberOf(spec.activeDeadlineSeconds) !== undefined || undefined,
    ...placementRulesOf(spec),
    ...volumesOf(itemsOf(spec.volumes)),
  };
}
