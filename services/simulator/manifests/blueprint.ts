import {
  type ClusterState,
  type Controller,
  effectiveRequests,
  isReady,
  type Labels,
  type Manifest,
  type Pod,
  type PodReference,
  type PodSpec,
  podsOf,
  refOfManifest,
  workloadName,
} from '../../kube/index.js';
import type { Aftermath } from '../aftermath.js';
import type { Blueprint } from '../rollouts/blueprint.js';
import { ABSENT_CLAIM_ANNOTATION } from '../volumes.js';
import { podFrom } from './pod.js';

/** A dump may hold a kind for some namespaces only, so a pod that runs with the object outweighs its absence. */
function isAbsent(state: ClusterState, kind: string, { namespace }: Pod, name: string): boolean {
  const isClusterWide = kind === 'PriorityClass' || kind === 'RuntimeClass';
  if (!state.covers(kind) || state.get(kind, isClusterWide ? undefined : namespace, name)) return false;
  const needsIt = ({ spec }: Pod): boolean | undefined =>
    kind === 'PersistentVolumeClaim'
      ? spec.claimNames?.includes(name)
      : spec.references?.some((each) => each.kind === kind && each.name === name && !each.optional);
  return !state.pods(namespace).some((pod) => isReady(pod) && needsIt(pod));
}

/** Kubernetes makes these by itself. */
function isGiven({ kind, name }: PodReference): boolean {
  if (kind === 'PriorityClass') return name.startsWith('system-');
  return name === (kind === 'ServiceAccount' ? 'default' : 'kube-root-ca.crt');
}

/** Containers that the running pods have and their template lacks were injected, and will be again. */
function withInjected(state: ClusterState, spec: PodSpec, before: Controller | undefined): PodSpec {
  const running = before && podsOf(state, before).find(isReady);
  const maker = running?.owner && state.controller({ ...running.owner, namespace: running.namespace });
  const template = (maker ?? before)?.template?.spec;
  if (!running || !template) return spec;
  const declared = new Set([...template.containers, ...spec.containers].map(({ name }) => name));
  const injected = running.spec.containers.filter(({ name }) => !declared.has(name));
  if (injected.length === 0) return spec;
  const containers = [...injected, ...spec.containers];
  return { ...spec, containers, requests: effectiveRequests({ ...spec, containers }) };
}

export interface BlueprintOptions {
  /** Those that its controller adds. */
  readonly labels?: Labels;
  readonly before?: Controller;
  /** An operator or a Job among the same manifests may yet make what the pods need. */
  readonly hasHelpers: boolean;
}

/** The pods that a manifest would give in this cluster. */
export function blueprintFrom(aftermath: Aftermath, manifest: Manifest, options: BlueprintOptions): Blueprint {
  const { state, forecast } = aftermath;
  const pod = podFrom(state, manifest, options.labels);
  const doubt = (reason: string): void => forecast.caveats.addAbout(workloadName(refOfManifest(manifest)), reason);
  const needed = pod.spec.references?.filter((each) => !each.optional && !isGiven(each)) ?? [];
  const absent = needed.filter(({ kind, name }) => isAbsent(state, kind, pod, name));
  const [refusal, fault] = [true, false].map((isForAdmission) => {
    const lacking = absent.find(({ use }) => (use === 'admission') === isForAdmission);
    return lacking && `${lacking.kind} ${lacking.name} does not exist`;
  });
  if (fault && options.hasHelpers) doubt(`${fault}, and is taken to be made by an operator or a Job of the manifests`);
  if (needed.some(({ kind }) => kind === 'RuntimeClass')) doubt("a RuntimeClass's overhead and nodes are not modelled");
  if (needed.some(({ kind }) => kind === 'PriorityClass') && !state.covers('PriorityClass') && pod.spec.priority === 0)
    doubt('no PriorityClass was recorded, so the priority is taken to be 0');
  const absentClaim = pod.spec.claimNames?.find((name) => isAbsent(state, 'PersistentVolumeClaim', pod, name));
  return {
    labels: pod.labels,
    annotations: absentClaim ? { ...pod.annotations, [ABSENT_CLAIM_ANNOTATION]: absentClaim } : pod.annotations,
    nodeName: pod.nodeName,
    spec: withInjected(state, pod.spec, options.before),
    refusal,
    fault: options.hasHelpers ? undefined : fault,
    isApplied: true,
  };
}
