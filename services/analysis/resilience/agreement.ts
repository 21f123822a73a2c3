import { type Change, type History, isActive, type Node, type Pod, scopes } from '../../kube/index.js';
import {
  DEFAULT_PROFILES,
  filtersFor,
  profileOf,
  rejectionOf,
  type Sandbox,
  type SchedulerProfiles,
} from '../../simulator/index.js';
import { isBinding, newestBindings, Rewinder, undoChange } from './bindings.js';

export interface Disagreement {
  readonly pod: Pod;
  readonly nodeName: string;
  readonly sequence: number;
  readonly plugin: string;
}

export interface Agreement {
  readonly bindings: number;
  readonly predicted: number;
  readonly impossible: readonly Disagreement[];
}

/** How far apart in the log a decision, its binding and a change seen through another watch may lie. */
const SKEW_MS = 5000;
const MOST_MOMENTS_TRIED = 50;

/** The pod as the scheduler saw it. What preemption promised is left out: the scheduler drops that without a trace. */
function objectionTo(sandbox: Sandbox, pod: Pod, nodeName: string): { plugin: string; reason: string } | undefined {
  const attempt = sandbox.attempt(pod);
  attempt.snapshot.nominees.clear();
  const rejection = rejectionOf(filtersFor(attempt), attempt.snapshot.indexOf(nodeName));
  return rejection && { plugin: rejection.plugin, reason: rejection.reasons.join() };
}

function schedulingView({ labels, taints, cordoned, allocatable }: Node): string {
  return JSON.stringify([labels, taints, cordoned, allocatable]);
}

function bearsOnScheduling({ type, model, before }: Change<Node>): boolean {
  return type !== 'MODIFIED' || !before || schedulingView(before) !== schedulingView(model);
}

/** Whether the pod passes once some of the changes have been applied, in their order. */
function passesAlong(sandbox: Sandbox, passes: () => boolean, edits: readonly (() => void)[]): boolean {
  const rollBack = sandbox.checkpoint();
  const passed = edits.slice(0, MOST_MOMENTS_TRIED).some((edit) => {
    edit();
    return passes();
  });
  rollBack();
  return passed;
}

/**
 * Whether the scheduler may have seen a cluster in which the binding was fine. Nodes come through a watch of their own,
 * so any version of them from around that time will do. Among pods, a binding may be written after that of a pod which
 * was decided later, or after a deletion; that can excuse a skew or missing company, but never a shared node.
 */
function isExcused(history: History, sandbox: Sandbox, binding: Change<Pod>, pod: Pod, reason: string): boolean {
  const nodeName = binding.model.nodeName ?? '';
  const passes = (): boolean => sandbox.state.node(nodeName) !== undefined && !objectionTo(sandbox, pod, nodeName);
  const after = history.positionAt(binding.timeMs - SKEW_MS)?.sequence ?? history.start.sequence;
  const upTo = history.positionAt(binding.timeMs + SKEW_MS)?.sequence;
  const eitherWay = (changes: readonly Change[]): boolean => {
    const earlier = changes.filter(({ sequence }) => sequence < binding.sequence).reverse();
    const later = changes.filter(({ sequence }) => sequence > binding.sequence);
    const redo = ({ type, model }: Change): void => (type === 'DELETED' ? sandbox.remove(model) : sandbox.put(model));
    return (
      passesAlong(
        sandbox,
        passes,
        earlier.map((change) => () => undoChange(sandbox, change)),
      ) ||
      passesAlong(
        sandbox,
        passes,
        later.map((change) => () => redo(change)),
      )
    );
  };
  const dependsOnOthers = /topology spread|pod affinity/.test(reason);
  const nodeChanges = dependsOnOthers
    ? history.changesIn([scopes.kind('Node')], { after, upTo })
    : history.changesTo({ kind: 'Node', name: nodeName }, { after, upTo });
  if (eitherWay(nodeChanges.filter(bearsOnScheduling))) return true;
  if (!dependsOnOthers) return false;
  const mayCross = (change: Change<Pod>): boolean =>
    change.sequence > binding.sequence
      ? isBinding(change)
      : change.before !== undefined &&
        isActive(change.before) &&
        (change.type === 'DELETED' || !isActive(change.model));
  const range = { after: Math.max(after, pod.sequence), upTo };
  return eitherWay(history.changesIn([scopes.kind('Pod', pod.namespace)], range).filter(mayCross));
}

/** Compares bindings, newest first, each with the simulator's verdict for the moment before it. */
export function judgeBindings(
  history: History,
  bindings: readonly Change<Pod>[],
  profiles: SchedulerProfiles,
): Agreement {
  const rewinder = new Rewinder(history, profiles);
  const impossible: Disagreement[] = [];
  let judged = 0;
  let predicted = 0;
  for (const binding of bindings) {
    const { before: pod, model, sequence } = binding;
    if (!pod || model.nodeName === undefined || !profileOf(profiles, pod)) continue;
    const sandbox = rewinder.backTo(sequence - 1);
    const { snapshot } = sandbox;
    const node = snapshot.indexOf(model.nodeName);
    judged++;
    if (node < 0) continue;
    const objection = objectionTo(sandbox, pod, model.nodeName);
    if (!objection) predicted += Number(sandbox.decide(pod).best.includes(node));
    else if (!isExcused(history, sandbox, binding, pod, objection.reason))
      impossible.push({ pod: model, nodeName: model.nodeName, sequence, plugin: objection.plugin });
  }
  return { bindings: judged, predicted, impossible };
}

/** The newest `last` bindings after the sequence `since`. Those of a scheduler without a profile are not counted. */
export function schedulerAgreement(
  history: History,
  { since, last }: { readonly since?: number; readonly last: number },
  profiles: SchedulerProfiles = DEFAULT_PROFILES,
): Agreement {
  return judgeBindings(history, newestBindings(history, last, since), profiles);
}
