import {
  type ClusterState,
  type Fields,
  fieldsOf,
  InputError,
  isFields,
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
  textMapOf,
  textOf,
  textsOf,
} from '../kube/index.js';

const BUILT_IN_PRIORITIES: ReadonlyMap<string, number> = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

function priorityFields(state: ClusterState, spec: Fields): Fields {
  if (spec.priority !== undefined) return {};
  const name = textOf(spec.priorityClassName);
  const found = state.list('PriorityClass').find((each) => (name ? each.name === name : each.globalDefault));
  const priority = found?.value ?? (name ? BUILT_IN_PRIORITIES.get(name) : 0);
  if (priority === undefined)
    throw new InputError(`No PriorityClass "${name}" is recorded. Name one that is, or set spec.priority.`);
  return { priority, preemptionPolicy: found?.neverPreempts ? 'Never' : spec.preemptionPolicy };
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

function checkQuantities(spec: Fields): void {
  for (const { resources } of [spec, ...itemsOf(spec.initContainers), ...itemsOf(spec.containers)]) {
    const { requests, limits } = fieldsOf(resources);
    for (const [name, quantity] of [...Object.entries(fieldsOf(requests)), ...Object.entries(fieldsOf(limits))])
      if (parseQuantity(quantity) === undefined)
        throw new InputError(`${JSON.stringify(quantity)} is no quantity of ${name}. Write it like 250m or 512Mi.`);
  }
}

/** The pod that the API server would make of a manifest: a Pod's, or that of anything with a pod template. */
export function admittedPod(state: ClusterState, manifest: unknown): Pod {
  const top = fieldsOf(manifest);
  const holder = fieldsOf(fieldsOf(top.spec).jobTemplate ?? top);
  const template = fieldsOf(fieldsOf(holder.spec).template ?? holder);
  const spec = fieldsOf(template.spec);
  if (itemsOf(spec.containers).length === 0)
    throw new InputError(
      'The manifest has no containers. Give a Pod, or a workload with a pod template, as an object.',
    );
  checkQuantities(spec);
  const { name, generateName, namespace } = fieldsOf(top.metadata);
  const metadata = fieldsOf(template.metadata);
  const admitted = {
    ...spec,
    ...priorityFields(state, spec),
    affinity: affinityWithLabelKeys(fieldsOf(spec.affinity), textMapOf(metadata.labels)),
    resources: podLevelResources(spec, podSpecOf(spec)),
  };
  const identity = { name: textOf(name) ?? textOf(generateName) ?? 'new-pod', namespace: textOf(namespace) };
  const uid = textOf(metadata.uid) ?? 'manifest';
  return podOf({ kind: 'Pod', metadata: { ...metadata, ...identity, uid }, spec: admitted }, state.position);
}
