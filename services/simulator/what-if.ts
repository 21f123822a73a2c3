import {
  type ClusterState,
  countOf,
  InputError,
  isScalingDown,
  listOf,
  qualifiedName,
  type Ref,
  replicaGroupOf,
  uniqueRefs,
  workloadName,
} from '../kube/index.js';
import { Aftermath } from './aftermath.js';
import { evictionRefusal } from './eviction-api.js';
import { type PodName, requireNode, requireNodesMatching, requirePod } from './lookup.js';
import { Forecast, type Move, type Obstacle } from './move.js';
import { type RolloutResult, Rollouts } from './rollouts/rollouts.js';
import { Sandbox } from './sandbox.js';
import { DEFAULT_PROFILES, type SchedulerProfiles } from './scheduler/profile.js';
import type { ManifestReader, Stage } from './stage.js';
import { apply } from './steps/apply.js';
import { addNode, type NewNode, removeNode } from './steps/change-nodes.js';
import { drain } from './steps/drain.js';
import { type Growth, grow } from './steps/grow.js';
import { loseNodes } from './steps/lose-nodes.js';
import { type Scale, scale } from './steps/scale.js';
import { isRecorded } from './unmodelled.js';

/** Exactly one field is set. */
export interface Step {
  readonly cordon?: string;
  readonly uncordon?: string;
  readonly drain?: string;
  readonly forceDrain?: string;
  readonly loseNodes?: string;
  readonly addNode?: NewNode;
  readonly removeNode?: string;
  readonly evict?: PodName;
  readonly forceDelete?: PodName;
  readonly scale?: Scale;
  readonly grow?: Growth;
  /** A manifest, a List or an array of them. */
  readonly apply?: unknown;
}

export interface StepResult {
  readonly summary: string;
  readonly moves: readonly Move[];
  readonly blocked: readonly Obstacle[];
  readonly outages: readonly Ref[];
  /** Pods that run to completion, and whose work no other pod takes up. */
  readonly lostWork: readonly Obstacle[];
  /** The moves whose new pod fits nowhere. */
  readonly unschedulable: readonly Move[];
  readonly rollouts: readonly RolloutResult[];
  readonly after: ClusterState;
}

export interface Simulation {
  readonly steps: readonly StepResult[];
  readonly after: ClusterState;
  readonly caveats: readonly string[];
}

type Handlers = {
  readonly [Kind in keyof Step]-?: (stage: Stage, argument: NonNullable<Step[Kind]>) => string;
};

/** Each carries out its step, and says what was done. */
const HANDLERS: Handlers = {
  cordon({ aftermath: { sandbox, state } }, name): string {
    sandbox.setCordoned(requireNode(state, name), true);
    return `Cordoned ${name}`;
  },
  uncordon({ aftermath: { sandbox, state } }, name): string {
    sandbox.setCordoned(requireNode(state, name), false);
    return `Uncordoned ${name}`;
  },
  drain: ({ aftermath }, name) => drain(aftermath, requireNode(aftermath.state, name), false),
  forceDrain: ({ aftermath }, name) => drain(aftermath, requireNode(aftermath.state, name), true),
  loseNodes({ aftermath }, selector): string {
    const nodes = requireNodesMatching(aftermath.state, selector);
    aftermath.forecast.caveats.add(
      'Pods of a lost node are replaced only when their tolerations run out: by default about six minutes after it fails.',
    );
    loseNodes(aftermath, nodes);
    return `Lost ${listOf(nodes.map(({ name }) => name))}`;
  },
  addNode({ aftermath: { sandbox } }, node): string {
    addNode(sandbox, node);
    return `Added ${node.name}, like ${node.like}`;
  },
  removeNode({ aftermath }, name): string {
    removeNode(aftermath, requireNode(aftermath.state, name));
    return `Removed ${name}`;
  },
  evict({ aftermath }, name): string {
    const pod = requirePod(aftermath.state, name);
    const refusal = evictionRefusal(aftermath.state, pod);
    if (refusal) aftermath.outcome.block(pod, refusal.reason);
    else aftermath.delete(pod, 'evicted');
    return `${refusal ? 'Could not evict' : 'Evicted'} ${qualifiedName(pod)}`;
  },
  forceDelete({ aftermath }, name): string {
    const pod = requirePod(aftermath.state, name);
    if (pod.finalizers) aftermath.delete(pod, 'force-deleted', 'DELETION');
    else aftermath.erase(pod, 'force-deleted', 'DELETION');
    return `Force-deleted ${qualifiedName(pod)}`;
  },
  scale,
  grow: ({ aftermath }, growth) => grow(aftermath, growth),
  apply,
};

function carryOut(stage: Stage, step: Step): string {
  const [kind, ...others] = (Object.keys(HANDLERS) as (keyof Step)[]).filter((name) => step[name] !== undefined);
  if (!kind || others.length > 0) throw new InputError(`A step is exactly one of ${Object.keys(HANDLERS).join(', ')}.`);
  return HANDLERS[kind](stage, step[kind] as never);
}

function summaryOf(action: string, result: Omit<StepResult, 'summary'>): string {
  const { moves, blocked, unschedulable, outages, lostWork, rollouts } = result;
  const unfinished = rollouts.filter(({ complete }) => !complete).map(({ workload }) => workloadName(workload));
  const arePods = blocked.every(({ subject }) => subject.kind === 'Pod');
  const placed = moves.filter(({ to }) => to !== undefined).length;
  const gone = moves.length - placed - unschedulable.length;
  const effects = [
    placed > 0 && `${countOf(placed, 'pod')} placed`,
    gone > 0 && `${countOf(gone, 'pod')} gone for good`,
    unschedulable.length > 0 && `${countOf(unschedulable.length, 'pod')} left pending`,
    blocked.length > 0 && `${countOf(blocked.length, arePods ? 'pod' : 'object')} blocked`,
    unfinished.length > 0 && `${listOf(unfinished)} left incomplete`,
    outages.length > 0 && `no ready pod left for ${listOf(outages.map(workloadName))}`,
    ...lostWork.slice(0, 1).map(({ subject, reason }) => `${subject.name} ${reason}`),
    lostWork.length > 1 && `the work of ${countOf(lostWork.length - 1, 'other pod')} is lost too`,
  ].filter((effect) => effect !== false);
  return effects.length > 0 ? `${action}: ${effects.join('; ')}.` : `${action}.`;
}

function runStep(stage: Stage, step: Step): StepResult {
  const { aftermath } = stage;
  const { outcome, sandbox, state } = aftermath;
  const action = carryOut(stage, step);
  const rollouts = step.cordon === undefined ? stage.rollouts.play(aftermath) : [];
  for (const pod of aftermath.conclude()) {
    const workload = replicaGroupOf(state, pod);
    if (workload) stage.rollouts.resume(state, workload);
  }
  const fates = outcome.fates();
  const result = {
    moves: fates.map(({ move }) => move),
    blocked: outcome.blocked,
    outages: uniqueRefs(outcome.outages),
    lostWork: outcome.lostWork,
    unschedulable: fates.flatMap(({ move, pending }) => (pending ? move : [])),
    rollouts,
    after: sandbox.seal(),
  };
  return { ...result, summary: summaryOf(action, result) };
}

/** What is missing from the record that every simulation of moves depends on. */
export function coverageCaveats(state: ClusterState): string[] {
  const caveats: string[] = [];
  if (!state.covers('PodDisruptionBudget'))
    caveats.push('No PodDisruptionBudget was recorded: one that exists may delay or block an eviction.');
  if (state.nodes().some(isScalingDown)) caveats.push('An autoscaler is removing nodes, which is not modelled.');
  return caveats;
}

/** Takes the steps one after another. The cluster comes to rest between two: replacements have started by then. */
export function whatIf(
  state: ClusterState,
  steps: readonly Step[],
  profiles: SchedulerProfiles = DEFAULT_PROFILES,
  manifestOf: ManifestReader = (): undefined => undefined,
): Simulation {
  const sandbox = new Sandbox(state, profiles);
  const forecast = new Forecast(profiles);
  const lasting = { rollouts: new Rollouts(), manifestOf, applied: new Map() };
  const results = steps.map((step) => runStep({ ...lasting, aftermath: new Aftermath(sandbox, forecast) }, step));
  const unseen = ['ResourceQuota', 'LimitRange'].filter((kind) => !isRecorded(state, kind));
  if (unseen.length > 0 && steps.some((step) => step.scale ?? step.apply))
    forecast.caveats.add(`No ${unseen.join(' or ')} was recorded: one that exists may refuse new pods.`);
  if (results.some(({ unschedulable }) => unschedulable.length > 0))
    forecast.caveats.add('Autoscalers are not modelled: one may add a node for the pods left pending.');
  const caveats = [...coverageCaveats(state), ...forecast.caveats.list()];
  return { steps: results, after: results.at(-1)?.after ?? state, caveats };
}
