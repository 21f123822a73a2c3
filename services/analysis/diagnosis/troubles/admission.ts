import {
  type Controller,
  GATEKEEPER_KINDS,
  type Gate,
  type Model,
  matches,
  type Namespace,
  type Pod,
  podSpecOf,
  type Ref,
  uniqueRefs,
} from '../../../kube/index.js';
import { happenedAtMs } from '../../health/node-doubt.js';
import { kubectlOn, mentions, quoted, titleOf } from '../../words.js';
import { type Assessment, assessed, type Concern, isBroken, type Topic, type Trouble } from '../assessment.js';
import type { PodPlan } from '../dependencies.js';
import type { Inquiry } from '../inquiry.js';
import type { Plight } from '../pod-troubles.js';
import { missingReference, referenceNamedIn } from './references.js';

interface Refusal {
  readonly message: string;
  readonly sinceMs: number;
}

type Ruling = readonly [pattern: RegExp, topic: Topic, remedy: string];

/** By the admission plugin that speaks. Any other refusal is taken for a policy's. */
const RULINGS: readonly Ruling[] = [
  [/failed calling webhook/, 'WEBHOOK', 'Bring the webhook back, or remove its configuration.'],
  [/denied (the )?request/, 'POLICY', "Make the pod's template meet the policy, or exempt it."],
  [/exceeded quota/, 'QUOTA', 'Raise the quota, or ask for less.'],
  [
    /failed quota/,
    'QUOTA',
    'Give every container the requests and limits that the quota counts, or add a LimitRange with defaults.',
  ],
  [
    / per (Container|Pod)|less than or equal to \S+ limit/,
    'LIMITS',
    "Bring the pod's requests and limits within the namespace's LimitRange, or widen that.",
  ],
  [
    /PodSecurity|security context constraint/,
    'SECURITY',
    "Make the pod's template meet the namespace's security level, or lower the level.",
  ],
  [
    /service ?account|PriorityClass|RuntimeClass/i,
    'REFERENCE',
    "Create what the message names, or correct the pod's template.",
  ],
];
const ANY_REFUSAL: Ruling = [
  /^/,
  'POLICY',
  "Mend what the message names in the pod's template, or the policy that refuses it.",
];

/**
 * Why the API server will not create what this controller asks for. Only ReplicaSets and their like have a condition
 * for it. An Event counts unless something was created after it.
 */
function refusalOf(creator: Controller, lastCreatedMs: number, inquiry: Inquiry): Refusal | undefined {
  const { failure } = creator;
  if (failure?.reason === 'FailedCreate')
    return { message: failure.message ?? '', sinceMs: failure.sinceMs ?? creator.timeMs };
  const events = inquiry
    .warningsAbout(creator)
    .filter((event) => event.reason === 'FailedCreate' && happenedAtMs(event) >= lastCreatedMs);
  const sinceMs = Math.min(...events.map((event) => event.firstSeenMs ?? happenedAtMs(event)));
  return events[0] && { message: events[0].message, sinceMs: Math.max(sinceMs, lastCreatedMs) };
}

/** The edit of its labels that brought a namespace under a gate. */
function enrolment(name: string, { namespaceSelector }: Gate): Concern {
  const isUnder = (namespace: Model | undefined): boolean =>
    matches(namespaceSelector, (namespace as Namespace | undefined)?.labels ?? {});
  return {
    subject: { kind: 'Namespace', name },
    tie: 'TOUCHES',
    fields: /^metadata\.labels/,
    fits: ({ before, model }) => before !== undefined && !isUnder(before) && isUnder(model),
    reason: 'It brought the namespace under that check.',
  };
}

/** The webhook or binding that the message names, and behind a webhook that does not answer, its Service. */
function gateNamedIn(message: string, topic: Topic, namespace: string, inquiry: Inquiry): Assessment | undefined {
  for (const keeper of GATEKEEPER_KINDS.flatMap((kind) => inquiry.state.list(kind))) {
    const isBinding = keeper.kind === 'ValidatingAdmissionPolicyBinding';
    const gate = keeper.gates.find(({ name }) => mentions(message, name));
    if (!gate || (isBinding && !mentions(message, keeper.name))) continue;
    const concerns = [enrolment(namespace, gate)];
    if (topic !== 'WEBHOOK')
      return assessed(
        keeper,
        'FAILING',
        `${titleOf(keeper)} applies the ${isBinding ? 'policy' : 'webhook'} ${gate.name} to them`,
        { concerns },
      );
    const judge = gate.judge && inquiry.assess(gate.judge);
    const says = `${titleOf(keeper)} lets no pod in while its webhook ${gate.name} does not answer`;
    const remedy = `Bring the webhook back, or remove it: ${kubectlOn('delete', keeper)}. Risk: what it checks or adds is then skipped.`;
    const cause = judge && (isBroken(judge) || judge.verdict === 'IDLE') ? judge : undefined;
    return assessed(keeper, 'FAILING', says, {
      remedy,
      concerns,
      cause: cause && !cause.cause ? { ...cause, remedy } : cause,
    });
  }
  return undefined;
}

/** A policy engine's own rules are custom resources, which only its message leads to. */
function namedObjects(message: string, namespace: string, inquiry: Inquiry): Concern[] {
  const isNamed = (ref: Ref): boolean =>
    ref.kind.includes('.') && (ref.namespace ?? namespace) === namespace && mentions(message, ref.name);
  return uniqueRefs(
    inquiry
      .editsIn(undefined)
      .map(({ subject }) => subject)
      .filter(isNamed),
  ).map((subject) => ({
    subject,
    tie: 'TOUCHES',
    reason: 'The refusal names it.',
  }));
}

function admissionTrouble(
  creator: Controller,
  plan: PodPlan,
  { message, sinceMs }: Refusal,
  inquiry: Inquiry,
): Trouble {
  const [, topic, remedy] = RULINGS.find(([pattern]) => pattern.test(message)) ?? ANY_REFUSAL;
  // The pod's generated name says nothing, and could be taken for that of a policy.
  const ruling = message.replace(/^.*?(?:pods|jobs\.batch) "[^"]*" is forbidden: |^Error creating: /s, '');
  const behind =
    topic === 'REFERENCE'
      ? referenceNamedIn(ruling, plan, ['admission'], inquiry)
      : {
          cause: gateNamedIn(ruling, topic, plan.namespace, inquiry),
          concerns: topic === 'POLICY' ? namedObjects(ruling, plan.namespace, inquiry) : [],
        };
  return {
    verdict: 'FAILING',
    state: 'refused by the API server',
    detail: quoted(ruling),
    topic,
    sinceMs,
    remedy: `${remedy} ${kubectlOn('describe', creator)} has every refusal.`,
    ...behind,
  };
}

/** Why a controller lacks `count` of the pods, or Jobs, that it wants. `made` are those that it has. */
export function creationPlight(
  creator: Controller,
  count: number,
  made: readonly (Pod | Controller)[],
  inquiry: Inquiry,
): Plight | undefined {
  const template = creator.template ?? { labels: {}, spec: podSpecOf({}) };
  const plan = { ...template, namespace: creator.namespace };
  const lastCreatedMs = made.reduce((latest, { createdAtMs = 0 }) => Math.max(latest, createdAtMs), 0);
  const refusal = refusalOf(creator, lastCreatedMs, inquiry);
  // Events expire. What the template needs for admission can be missing all the same.
  const cause = refusal ? undefined : missingReference(plan, ['admission'], inquiry);
  const trouble: Trouble | undefined = refusal
    ? admissionTrouble(creator, plan, refusal, inquiry)
    : cause && { verdict: 'FAILING', state: 'not created', topic: 'REFERENCE', cause };
  return trouble && { trouble, count, witness: creator, plan, pods: [] };
}
