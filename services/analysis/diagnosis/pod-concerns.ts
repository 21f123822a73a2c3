import {
  type Change,
  type Controller,
  type Metadata,
  ownerRef,
  type Ref,
  sameRef,
  uniqueRefs,
} from '../../kube/index.js';
import { mentions, titleOf } from '../words.js';
import type { Concern, Topic, Trouble } from './assessment.js';
import { autoscalersOf, POD_EDGES, type PodPlan } from './dependencies.js';
import type { Inquiry } from './inquiry.js';

/** The fields of a pod's template that a failure is about, then those that may matter to it, and what they decide. */
type Fields = readonly [decides: string, touches?: RegExp, mayMatter?: RegExp];

const PROGRAM = /\.(image|command|args|env|envFrom|workingDir|volumeMounts|volumes|securityContext|lifecycle)\b/;
const SURROUNDINGS =
  /\.(serviceAccount\w*|automountServiceAccountToken|dns\w+|hostAliases|hostNetwork|ports|resources)\b|Probe/;
const RESOURCES = /\.resources\b/;
const NODE_CHOICE =
  /\.(nodeSelector|nodeName|nodeAffinity|tolerations|topologySpreadConstraints|runtimeClassName)\b|\.affinity$/;

function either(a: RegExp, b: RegExp): RegExp {
  return new RegExp(`${a.source}|${b.source}`);
}

const TEMPLATE_FIELDS: Readonly<Record<Topic, Fields>> = {
  IMAGE: ['which image is pulled', /\.image(Pull\w+)?\b/, /serviceAccount|\.image$/],
  CONFIG: ['what a container is given', /\.(env|envFrom|securityContext|command|volumeMounts)\b/, /\.image$/],
  CRASH: ['what the container runs, or runs with', PROGRAM, either(PROGRAM, SURROUNDINGS)],
  MEMORY: ['how much memory the container may use', /\.resources(\.limits)?(\.memory)?$/, PROGRAM],
  PROBE: ['how the container is probed', /Probe|readinessGates|\.ports\b/, PROGRAM],
  VOLUME: [
    'what the pod mounts',
    /\.(volumes|volumeMounts|volumeClaimTemplates)\b/,
    /\.strategy|replicas$|nodeSelector|[aA]ffinity/,
  ],
  SANDBOX: [
    'how the pod is set up on its node',
    /\.(runtimeClassName|nodeName|host\w+|dns\w+|volumes)\b|sysctls/,
    PROGRAM,
  ],
  SCHEDULER: ['who schedules the pod, and when', /\.schedul/],
  SELECTION: ['which nodes the pod may use', NODE_CHOICE],
  SIZE: ['how large a node the pod needs', RESOURCES, NODE_CHOICE],
  ROOM: ['how much room its pods need', RESOURCES, either(NODE_CHOICE, /priorityClassName|\.strategy/)],
  COMPANY: [
    'which pods it may share a node with',
    /[aA]ffinity|topologySpreadConstraints|\.ports\b|hostNetwork/,
    either(NODE_CHOICE, /\.strategy|template\.metadata\.labels/),
  ],
  REFERENCE: ['what the pod names', /serviceAccount|ClassName/],
  QUOTA: ['how much its pods count against the quota', RESOURCES, /\.strategy|priorityClassName/],
  LIMITS: ['what the pod asks for', RESOURCES],
  SECURITY: ['what the pod is allowed to do', /\.(securityContext|host\w+|volumes|ports)\b/],
  POLICY: ['what the policy judges', undefined, /[tT]emplate\.(spec|metadata\.labels)/],
  WEBHOOK: [''],
  NODE: ['which node the pod runs on', /\.nodeName$/],
};

/** Topics in which one more pod can be one too many. */
export const CROWDED: readonly (Topic | undefined)[] = ['ROOM', 'COMPANY', 'QUOTA'];
const MOST_NEIGHBOURS = 20;

function wantsMore({ model, before }: Change): boolean {
  return ((model as Controller).desired ?? 1) > ((before as Controller | undefined)?.desired ?? 0);
}

/** Leaves out the fields of the other containers. */
function within(container: string | undefined, fields: RegExp): RegExp {
  if (container === undefined || !/^[-\w]+$/.test(container)) return fields;
  return new RegExp(`^(?!.*[cC]ontainers\\[(?!${container}\\])[^\\]]*\\]\\.).*(?:${fields.source})`);
}

function ownConcerns(subject: Ref, { topic, container }: Trouble): Concern[] {
  if (!topic) return [];
  const [decides, touches, mayMatter] = TEMPLATE_FIELDS[topic];
  const isTemplate = true;
  const concerns: (Concern | undefined)[] = [
    touches && {
      subject,
      isTemplate,
      tie: 'TOUCHES',
      fields: within(container, touches),
      reason: `It set ${decides}.`,
    },
    mayMatter && {
      subject,
      isTemplate,
      tie: 'MAY_MATTER',
      fields: mayMatter,
      reason: 'The failing pods were made with this change.',
    },
    {
      subject,
      isTemplate,
      tie: 'TRIGGERS',
      fields: /[tT]emplate\./,
      reason: 'It replaced the pods, which brought the fault out.',
    },
    CROWDED.includes(topic)
      ? {
          subject,
          tie: 'MAY_MATTER',
          fields: /replicas$|parallelism$/,
          fits: wantsMore,
          reason: 'It asked for more pods than there is room for.',
        }
      : {
          subject,
          tie: 'TRIGGERS',
          fields: /replicas$/,
          fits: wantsMore,
          reason: 'It added pods, which brought the fault out.',
        },
  ];
  // A node fails whatever pods it is given.
  return (topic === 'NODE' ? concerns.slice(0, 1) : concerns).flatMap((each) => each ?? []);
}

/** A quota is shared by all the workloads of its namespace. */
function quotaRivals(namespace: string, owners: readonly Ref[], inquiry: Inquiry): Concern[] {
  const edited = inquiry
    .editsIn(namespace)
    .map(({ subject }) => subject)
    .filter(({ kind }) => ['Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'Pod'].includes(kind))
    .filter((ref) => !owners.some((owner) => sameRef(owner, ref)));
  return uniqueRefs(edited.slice(0, MOST_NEIGHBOURS)).map((subject) => ({
    subject,
    tie: 'TOUCHES',
    reason: 'Its pods count against the same quota.',
    fields: /replicas$|\.resources\b/,
    fits: ({ type, model, before }) =>
      type !== 'DELETED' && ((model as Controller).desired ?? 0) >= ((before as Controller | undefined)?.desired ?? 0),
  }));
}

/** Of several objects of one kind that could have refused a pod, the message names the one that did. */
function narrowed(refs: readonly Ref[], trouble: Trouble): readonly Ref[] {
  const text = `${trouble.detail} ${trouble.cause?.says}`;
  const named = refs.filter(({ name }) => mentions(text, name));
  const isNarrowed = named.length > 0 && ['QUOTA', 'POLICY', 'WEBHOOK'].includes(trouble.topic ?? '');
  // A policy's parameters are never named.
  return isNarrowed ? [...named, ...refs.filter(({ kind }) => kind === 'ConfigMap')] : refs;
}

/** Of a ConfigMap or Secret from which the pod takes single keys, only those keys. */
function keysRead({ spec }: PodPlan, { kind, name }: Ref): RegExp | undefined {
  const keys = spec.references?.filter((each) => each.kind === kind && each.name === name).map(({ key }) => key) ?? [];
  if (keys.length === 0 || keys.includes(undefined)) return undefined;
  return new RegExp(`^(data|binaryData)($|[.[](${keys.map((key) => key?.replace(/\W/g, '\\$&')).join('|')})\\]?$)`);
}

/** What an operator writes is no edit. That of the resource from which it writes is. */
function sourceOf({ subject }: Concern, inquiry: Inquiry): Concern[] {
  const owner = (inquiry.get(subject) as Metadata | undefined)?.owner;
  if (!owner?.kind.includes('.')) return [];
  const reason = `Its operator writes ${titleOf(subject)} from this.`;
  return [{ subject: ownerRef(owner, subject.namespace), tie: 'MAY_MATTER', reason }];
}

/** The edits that could be behind the trouble of pods that `owners` make to this plan. */
export function podConcerns(owners: readonly Ref[], plan: PodPlan, trouble: Trouble, inquiry: Inquiry): Concern[] {
  const { topic } = trouble;
  const ofDependencies = POD_EDGES.flatMap(({ ties, find, reason, fields, onlyNewPods }) => {
    const tie = topic && ties[topic];
    if (!tie) return [];
    return narrowed(uniqueRefs(find(plan, inquiry)), trouble).map(
      (subject): Concern => ({ subject, tie, reason, onlyNewPods, fields: fields ?? keysRead(plan, subject) }),
    );
  });
  return [
    ...(trouble.concerns ?? []),
    ...owners.flatMap((owner): Concern[] =>
      // The fields of a custom resource mean what its operator makes of them.
      owner.kind.includes('.')
        ? [
            ...ownConcerns(owner, trouble),
            {
              subject: owner,
              isTemplate: true,
              tie: 'MAY_MATTER',
              reason: 'Its operator makes the failing pods from this.',
            },
          ]
        : ownConcerns(owner, trouble).map((concern) => ({ ...concern, onlyNewPods: owner.kind !== 'Pod' })),
    ),
    ...ofDependencies,
    ...ofDependencies.flatMap((concern) => sourceOf(concern, inquiry)),
    ...(topic === 'QUOTA' ? quotaRivals(plan.namespace, owners, inquiry) : []),
    ...(CROWDED.includes(topic) ? owners.flatMap((owner) => autoscalersOf(owner, inquiry)) : []).map(
      (subject): Concern => ({
        subject,
        tie: 'TOUCHES',
        fields: /Replicas$/,
        reason: 'It set how many pods are asked for.',
      }),
    ),
  ];
}
