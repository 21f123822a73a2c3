import {
  type ClusterState,
  type Fields,
  fieldsOf,
  InputError,
  isFields,
  isTolerated,
  itemsOf,
  type Labels,
  labelValue,
  type Pod,
  type PodSpec,
  PREFERRED_FIELD,
  parseQuantity,
  peakRequests,
  podOf,
  podSpecOf,
  REQUIRED_FIELD,
  resourceListOf,
  textMapOf,
  textOf,
  textsOf,
} from '../../kube/index.js';
import { withDefaults } from '../admission/limit-ranges.js';

const BUILT_IN_PRIORITIES: ReadonlyMap<string, number> = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

/** Upstream: plugin/pkg/admission/defaulttolerationseconds. */
const DEFAULT_TOLERATION_SECONDS = 300;
const TOLERATED_FOR_A_WHILE: readonly string[] = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'];
const RESOURCE_FIELDS: readonly string[] = ['requests', 'limits', 'claims'];

/** A class that was not recorded is read from a pod that has it. Upstream: plugin/pkg/admission/priority. */
export function withPriority(state: ClusterState, spec: PodSpec): PodSpec {
  const name = spec.priorityClassName;
  const found = state.list('PriorityClass').find((each) => (name ? each.name === name : each.globalDefault));
  const sibling = found || !name ? undefined : state.pods().find((pod) => pod.spec.priorityClassName === name)?.spec;
  const priority = found?.value ?? sibling?.priority ?? BUILT_IN_PRIORITIES.get(name ?? '');
  if (priority === undefined || spec.priority !== 0) return spec;
  return {
    ...spec,
    priority,
    priorityClassName: name ?? found?.name,
    neverPreempts: (found ?? sibling)?.neverPreempts,
  };
}

function withDefaultTolerations(spec: PodSpec): PodSpec {
  const added = TOLERATED_FOR_A_WHILE.map((key) => ({ key, effect: 'NoExecute' }))
    .filter((taint) => !isTolerated(spec, taint))
    .map((taint) => ({ ...taint, operator: 'Exists', seconds: DEFAULT_TOLERATION_SECONDS }));
  return { ...spec, tolerations: [...(spec.tolerations ?? []), ...added] };
}

function termWithLabelKeys(term: Fields, labels: Labels): Fields {
  if (!isFields(term.labelSelector)) return term;
  const expressions = (keys: unknown, operator: string): Fields[] =>
    textsOf(keys).flatMap((key) =>
      labelValue(labels, key) === undefined ? [] : [{ key, operator, values: [labels[key]] }],
    );
  const matchExpressions = [
    ...itemsOf(term.labelSelector.matchExpressions),
    ...expressions(term.matchLabelKeys, 'In'),
    ...expressions(term.mismatchLabelKeys, 'NotIn'),
  ];
  return { ...term, labelSelector: { ...term.labelSelector, matchExpressions } };
}

function affinityWithLabelKeys(affinity: Fields, labels: Labels): Fields {
  const merged = (rules: Fields): Fields => ({
    [REQUIRED_FIELD]: itemsOf(rules[REQUIRED_FIELD]).map((term) => termWithLabelKeys(term, labels)),
    [PREFERRED_FIELD]: itemsOf(rules[PREFERRED_FIELD]).map((entry) => ({
      ...entry,
      podAffinityTerm: termWithLabelKeys(fieldsOf(entry.podAffinityTerm), labels),
    })),
  });
  return {
    ...affinity,
    podAffinity: merged(fieldsOf(affinity.podAffinity)),
    podAntiAffinity: merged(fieldsOf(affinity.podAntiAffinity)),
  };
}

/** A pod-level limit is also the request, unless the pod or a container states one. */
function podLevelResources(spec: Fields, { containers }: PodSpec): Fields {
  const { limits, requests } = fieldsOf(spec.resources);
  const ofContainers = peakRequests(containers, (container) => container.requests);
  const implied = Object.entries(fieldsOf(limits)).filter(([name]) => !(name in ofContainers));
  return { limits, requests: { ...Object.fromEntries(implied), ...fieldsOf(requests) } };
}

function checkResources(resources: Fields): void {
  const stray = Object.keys(resources).find((field) => !RESOURCE_FIELDS.includes(field));
  if (stray) throw new InputError(`"resources" has no field "${stray}". It has requests and limits.`);
  const [requests, limits] = [fieldsOf(resources.requests), fieldsOf(resources.limits)];
  for (const [name, quantity] of [...Object.entries(requests), ...Object.entries(limits)])
    if (quantity !== null && (parseQuantity(quantity) ?? -1) < 0)
      throw new InputError(`${JSON.stringify(quantity)} is no quantity of ${name}. Write it like 250m or 512Mi.`);
  const most = resourceListOf(limits);
  const [over] =
    Object.entries(resourceListOf(requests)).find(([name, amount]) => amount > (most[name] ?? amount)) ?? [];
  if (over) throw new InputError(`The request of ${over}, ${requests[over]}, is above its limit, ${limits[over]}.`);
}

/** The pod template of a workload, or a Pod itself. */
export function checkedTemplateOf(manifest: unknown): Fields {
  const top = fieldsOf(manifest);
  const holder = fieldsOf(fieldsOf(top.spec).jobTemplate ?? top);
  const template = fieldsOf(fieldsOf(holder.spec).template ?? holder);
  const spec = fieldsOf(template.spec);
  if (itemsOf(spec.containers).length === 0)
    throw new InputError(
      'The manifest has no containers. Give a Pod, or a workload with a pod template, as an object.',
    );
  for (const { resources } of [spec, ...itemsOf(spec.initContainers), ...itemsOf(spec.containers)])
    checkResources(fieldsOf(resources));
  return template;
}

/** The pod that the API server would make of a manifest, with the labels that its controller adds. */
export function podFrom(state: ClusterState, manifest: unknown, addedLabels?: Labels): Pod {
  const template = checkedTemplateOf(manifest);
  const [metadata, given] = [fieldsOf(template.metadata), fieldsOf(template.spec)];
  const { name, generateName, namespace } = fieldsOf(fieldsOf(manifest).metadata);
  const labels = { ...textMapOf(metadata.labels), ...addedLabels };
  const spec = {
    ...given,
    affinity: affinityWithLabelKeys(fieldsOf(given.affinity), labels),
    resources: podLevelResources(given, podSpecOf(given)),
  };
  const identity = { name: textOf(name) ?? textOf(generateName) ?? 'new-pod', namespace: textOf(namespace) };
  const uid = textOf(metadata.uid) ?? 'manifest';
  const pod = podOf({ kind: 'Pod', metadata: { ...metadata, ...identity, uid, labels }, spec }, state.position);
  return {
    ...pod,
    spec: withDefaultTolerations(given.priority === undefined ? withPriority(state, pod.spec) : pod.spec),
  };
}

/** The same for a question about one pod, where a priority that is not known would make the answer a guess. */
export function admittedPod(state: ClusterState, manifest: unknown): Pod {
  const pod = podFrom(state, manifest);
  const name = pod.spec.priorityClassName;
  const isStated = fieldsOf(checkedTemplateOf(manifest).spec).priority !== undefined;
  if (name && !isStated && !BUILT_IN_PRIORITIES.has(name) && !state.get('PriorityClass', undefined, name))
    throw new InputError(`No PriorityClass "${name}" is recorded. Name one that is, or set spec.priority.`);
  return { ...pod, spec: withDefaults(pod.spec, state.list('LimitRange', pod.namespace)) };
}
