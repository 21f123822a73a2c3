import {
  controllersUnder,
  GATEKEEPER_KINDS,
  type Gate,
  groupBy,
  isActive,
  isController,
  keyOf,
  type Labels,
  type ModelOf,
  matches,
  nodeRef,
  ownerChain,
  type Pod,
  type PodReference,
  type PodSpec,
  podsOf,
  type Ref,
  refOf,
  scopes,
  selecting,
  uniqueRefs,
} from '../../kube/index.js';
import { recalled } from '../disruptions/recall.js';
import type { Tie, Topic } from './assessment.js';
import type { Inquiry } from './inquiry.js';
import { workloadsOnceSelected, workloadsSelected } from './selection.js';

/** A pod, or the template of pods that may not exist. */
export interface PodPlan {
  readonly namespace: string;
  readonly labels: Labels;
  readonly spec: PodSpec;
}

/** One way in which pods depend on other objects. */
export interface Edge {
  /** Why an edit of such an object matters. */
  readonly reason: string;
  /** The failures that it can bring about. */
  readonly ties: Partial<Record<Topic, Tie>>;
  readonly fields?: RegExp;
  readonly onlyNewPods?: true;
  /** Deleted objects too, and those that applied before an edit. */
  find(plan: PodPlan, inquiry: Inquiry): readonly Ref[];
}

const REWRITABLE: readonly Topic[] = [
  'IMAGE',
  'CONFIG',
  'CRASH',
  'PROBE',
  'VOLUME',
  'SELECTION',
  'SIZE',
  'QUOTA',
  'LIMITS',
  'SECURITY',
];
const MOST_DEPENDENCIES = 200;
const MOST_PODS_FOLLOWED = 20;

export function referenceRef({ kind, name }: PodReference, { namespace }: PodPlan): Ref {
  return kind.endsWith('Class') ? { kind, name } : { kind, namespace, name };
}

export function claimRefs({ namespace, spec }: PodPlan): Ref[] {
  return spec.claimNames?.map((name) => ({ kind: 'PersistentVolumeClaim', namespace, name })) ?? [];
}

function referenced(...uses: PodReference['use'][]): Edge['find'] {
  return (plan) =>
    plan.spec.references?.filter(({ use }) => uses.includes(use)).map((each) => referenceRef(each, plan)) ?? [];
}

function only(kinds: RegExp, find: Edge['find']): Edge['find'] {
  return (plan, inquiry) => find(plan, inquiry).filter(({ kind }) => kinds.test(kind));
}

function everyIn(kind: string, namespace: string, inquiry: Inquiry): Ref[] {
  return [...inquiry.state.list(kind, namespace), ...inquiry.editedVersions(kind, namespace)];
}

function selectingIt(kind: 'Service' | 'NetworkPolicy' | 'PodDisruptionBudget'): Edge['find'] {
  return ({ namespace, labels }, inquiry) => {
    const present = selecting(inquiry.state, kind, namespace, [labels]);
    return [...present, ...inquiry.editedVersions(kind, namespace)].filter(({ selector }) => matches(selector, labels));
  };
}

function gatekeepers({ namespace, labels }: PodPlan, { history, state, since }: Inquiry): Ref[] {
  const namespaceLabels = state.get('Namespace', undefined, namespace)?.labels ?? {
    'kubernetes.io/metadata.name': namespace,
  };
  const applies = (gate: Gate): boolean =>
    matches(gate.namespaceSelector, namespaceLabels) && matches(gate.objectSelector, labels);
  return GATEKEEPER_KINDS.filter((kind) => state.covers(kind))
    .flatMap((kind) => history.lastSeenIn(scopes.kind(kind), since))
    .flatMap(({ model }) => {
      const gates = model.gates.filter(applies);
      const policies = gates.flatMap(({ judge, parameters }) =>
        judge?.kind === 'ValidatingAdmissionPolicy'
          ? [judge, ...(parameters ? [{ ...parameters, namespace: parameters.namespace ?? namespace }] : [])]
          : [],
      );
      return gates.length > 0 ? [model, ...policies] : [];
    });
}

/** Everything that pods depend on, other than their owners and their nodes. */
export const POD_EDGES: readonly Edge[] = [
  {
    reason: 'Its pods read this when they start.',
    ties: { CONFIG: 'MAY_MATTER', VOLUME: 'MAY_MATTER', CRASH: 'TOUCHES', PROBE: 'MAY_MATTER', MEMORY: 'MAY_MATTER' },
    find: referenced('env', 'mount'),
  },
  { reason: 'Its images are pulled with this.', ties: { IMAGE: 'MAY_MATTER' }, find: referenced('pull') },
  {
    reason: 'Its pods run as this account.',
    ties: { REFERENCE: 'TOUCHES', IMAGE: 'MAY_MATTER', CRASH: 'MAY_MATTER' },
    find: only(/Account$/, referenced('admission')),
  },
  {
    reason: "This class adds to its pods' specs when they are made.",
    ties: {
      REFERENCE: 'TOUCHES',
      SELECTION: 'TOUCHES',
      SANDBOX: 'TOUCHES',
      SIZE: 'MAY_MATTER',
      ROOM: 'MAY_MATTER',
      QUOTA: 'MAY_MATTER',
    },
    find: only(/Class$/, referenced('admission')),
  },
  {
    reason: 'This may rewrite every new pod of the workload.',
    ties: Object.fromEntries(REWRITABLE.map((topic) => [topic, 'MAY_MATTER'])),
    find: only(/^Mutating/, gatekeepers),
  },
  { reason: 'Its pods mount this claim.', ties: { VOLUME: 'TOUCHES' }, find: claimRefs },
  {
    reason: 'This limits what the namespace may hold.',
    ties: { QUOTA: 'TOUCHES' },
    find: ({ namespace }, inquiry) => everyIn('ResourceQuota', namespace, inquiry),
  },
  {
    reason: 'This bounds and fills in the requests and limits of new pods.',
    ties: { LIMITS: 'TOUCHES', QUOTA: 'MAY_MATTER', MEMORY: 'TOUCHES', SIZE: 'TOUCHES', ROOM: 'MAY_MATTER' },
    onlyNewPods: true,
    find: ({ namespace }, inquiry) => everyIn('LimitRange', namespace, inquiry),
  },
  {
    reason: "The namespace's labels choose the policies and webhooks that judge its pods.",
    ties: { SECURITY: 'TOUCHES', POLICY: 'MAY_MATTER', WEBHOOK: 'MAY_MATTER' },
    fields: /^metadata\.labels/,
    find: ({ namespace }) => [{ kind: 'Namespace', name: namespace }],
  },
  {
    reason: 'This judges every new pod of the workload.',
    ties: { POLICY: 'TOUCHES', WEBHOOK: 'TOUCHES' },
    find: gatekeepers,
  },
  {
    reason: "This limits its pods' traffic.",
    ties: { CRASH: 'MAY_MATTER', PROBE: 'MAY_MATTER' },
    find: selectingIt('NetworkPolicy'),
  },
  { reason: 'This leads traffic to its pods.', ties: {}, find: selectingIt('Service') },
  { reason: 'This limits the eviction of its pods.', ties: {}, find: selectingIt('PodDisruptionBudget') },
];

function targetKeyOf({ target, namespace }: ModelOf<'HorizontalPodAutoscaler'>): string {
  return keyOf({ ...target, namespace });
}

export function autoscalersOf(workload: Ref, { state }: Inquiry): readonly Ref[] {
  const all = state.setOf(scopes.kind('HorizontalPodAutoscaler', workload.namespace));
  return all.by(targetKeyOf).get(keyOf(workload)).list();
}

function ofWorkload(ref: Ref, pods: readonly Pod[], inquiry: Inquiry): Ref[] {
  const { state } = inquiry;
  const namespace = ref.namespace ?? '';
  const template = state.controller(ref)?.template;
  const some = pods.filter(isActive).slice(0, MOST_PODS_FOLLOWED);
  const plans: PodPlan[] = [
    ...new Map(some.map((pod) => [pod.spec, pod])).values(),
    ...(template ? [{ ...template, namespace }] : []),
  ];
  const near = uniqueRefs(plans.flatMap((plan) => POD_EDGES.flatMap((edge) => edge.find(plan, inquiry))));
  return [
    ...near,
    ...autoscalersOf(ref, inquiry),
    ...near.flatMap(({ kind, name }) => (kind === 'Service' ? ingressesTo(namespace, name, inquiry) : [])),
    ...some.flatMap(({ nodeName }) => (nodeName ? nodeRef(nodeName) : [])),
  ];
}

interface Route {
  readonly ingress: Ref;
  readonly serviceName: string;
}

const routesByService = recalled(String, ({ state }, namespace: string): ReadonlyMap<string, readonly Route[]> => {
  const routes = state
    .list('Ingress', namespace)
    .flatMap((ingress) => ingress.backends.map(({ serviceName }): Route => ({ ingress, serviceName })));
  return groupBy(routes, ({ serviceName }) => serviceName);
});

function ingressesTo(namespace: string, name: string, inquiry: Inquiry): Ref[] {
  const routes = routesByService(inquiry.history, namespace).get(name) ?? [];
  const edited = inquiry
    .editedVersions('Ingress', namespace)
    .filter(({ backends }) => backends.some(({ serviceName }) => serviceName === name));
  return [...routes.map(({ ingress }) => ingress), ...edited];
}

/** `onward` are followed in their turn. `beside` are not: a Service's other pods are nothing to this workload. */
function edgesOf(ref: Ref, inquiry: Inquiry): { readonly onward?: readonly Ref[]; readonly beside?: readonly Ref[] } {
  const { state } = inquiry;
  const { namespace = '' } = ref;
  const model = inquiry.get(ref) ?? inquiry.history.lastSeen(ref)?.model;
  const named = (kind: string, name: string | undefined, within?: string): Ref[] =>
    name ? [{ kind, namespace: within, name }] : [];
  switch (model?.kind) {
    case 'Service': {
      const { selector } = model;
      return {
        onward: selector && [
          ...workloadsSelected(state, namespace, selector),
          ...workloadsOnceSelected(namespace, selector, inquiry),
        ],
        beside: ingressesTo(namespace, ref.name, inquiry),
      };
    }
    case 'Ingress':
      return {
        onward: model.backends.flatMap(({ serviceName }) => named('Service', serviceName, namespace)),
        beside: [
          ...named('IngressClass', model.className),
          ...model.secretNames.flatMap((name) => named('Secret', name, namespace)),
        ],
      };
    case 'PersistentVolumeClaim':
      return { beside: [...named('StorageClass', model.className), ...named('PersistentVolume', model.volumeName)] };
    case 'HorizontalPodAutoscaler':
      return { onward: named(model.target.kind, model.target.name, namespace) };
    case 'Pod':
      return { beside: [...ownerChain(state, model), ...ofWorkload(ref, [model], inquiry)] };
    default: {
      if (model && isController(model))
        return { beside: [...ownerChain(state, model), ...ofWorkload(ref, podsOf(state, ref), inquiry)] };
      const pods = podsOf(state, ref);
      return {
        onward: controllersUnder(state, ref).filter(({ kind }) => kind !== 'ReplicaSet'),
        beside: pods.length > 0 ? ofWorkload(ref, pods, inquiry) : [],
      };
    }
  }
}

/** An object, and all that it depends on. */
export function dependenciesOf(subject: Ref, inquiry: Inquiry): Ref[] {
  const followed = new Map([[keyOf(subject), refOf(subject)]]);
  const others: Ref[] = subject.namespace === undefined ? [] : [{ kind: 'Namespace', name: subject.namespace }];
  for (const ref of followed.values()) {
    const { onward = [], beside = [] } = edgesOf(ref, inquiry);
    for (const next of [...onward, ...beside.filter(({ kind }) => kind === 'PersistentVolumeClaim')])
      if (followed.size < MOST_DEPENDENCIES) followed.set(keyOf(next), refOf(next));
    others.push(...beside);
  }
  return uniqueRefs([...followed.values(), ...others]);
}
