import {
  type Change,
  type Controller,
  type History,
  isPlaced,
  isReady,
  isScalingDown,
  MemoryState,
  type Node,
  type Pod,
  pressuresOf,
  scopes,
} from '../../kube/index.js';
import { arrivalOf, departureOf, isActiveAfter, lifeOf, type PodFate, spellAt } from '../disruptions/index.js';
import { memberChangesIn, stretchesAfter, subjectChanges } from './group-replay.js';
import { podsOfGroup, type ResolvedGroup } from './pod-group.js';
import { type SpreadFigures, SpreadTally } from './tally.js';

export type Move = Change<Pod> | Change<Node> | Change<Controller>;

function placing(pod: Pod | undefined): string {
  return pod && isPlaced(pod) ? `${pod.nodeName} ${isReady(pod)}` : '';
}

function standing(node: Node | undefined): string {
  return JSON.stringify(node && [node.ready, node.cordoned, node.taints, node.labels]);
}

/** A group's pods and the cluster's nodes, carried forward from a position. */
export class GroupReplay {
  readonly tally: SpreadTally;
  private readonly state: MemoryState;

  constructor(
    private readonly history: History,
    private readonly group: ResolvedGroup,
    private readonly from: History,
    topologyKey: string,
  ) {
    this.state = new MemoryState(from.state);
    this.tally = new SpreadTally(this.state, topologyKey, podsOfGroup(from.state, group));
  }

  figures(): SpreadFigures {
    return this.tally.figures(this.state.controller(this.group.subject)?.template);
  }

  /** Applies every change, and yields those that can alter the spread. `next` is the change after it, if read yet. */
  *moves(): Generator<{ move: Move; next?: Move; shifted: boolean }> {
    const { history, group } = this;
    for (const range of stretchesAfter(history, this.from.position)) {
      const steps = memberChangesIn(history, group, range);
      const members = new Set(steps.flatMap(({ change, member }) => (member ? change.sequence : [])));
      const changes: Move[] = [
        ...steps.map(({ change }) => change),
        ...history.changesIn([scopes.kind('Node')], range),
        ...subjectChanges(history, group, range),
      ].sort((a, b) => a.sequence - b.sequence);
      for (const [index, move] of changes.entries()) {
        const { matters, shifted } = this.apply(move, members.has(move.sequence));
        if (matters || move.listed) yield { move, next: changes[index + 1], shifted };
      }
    }
  }

  /** `shifted`: a pod came, went or changed its domain. */
  private apply({ model, type, before }: Move, isMember: boolean): { matters: boolean; shifted: boolean } {
    if (model.kind === 'Pod') {
      const known = this.tally.pod(model.uid);
      const shifted = this.tally.setPod(model.uid, isMember ? model : undefined);
      return { shifted, matters: !known || !isMember || placing(known) !== placing(model) };
    }
    const node = model.kind === 'Node' ? this.state.node(model.name) : undefined;
    if (type === 'DELETED') this.state.remove(model);
    else this.state.put(model);
    if (model.kind !== 'Node')
      return {
        shifted: false,
        matters: type === 'DELETED' || (before as Controller | undefined)?.generation !== model.generation,
      };
    const matters = type === 'DELETED' || standing(node) !== standing(model);
    return { matters, shifted: matters && this.tally.setNode(model.name, node) };
  }
}

function explainNode(history: History, { model, before, type, timeMs }: Change<Node>): PodFate {
  const told = (cause: PodFate['cause'], what: string): PodFate => ({
    cause,
    summary: `${model.name} ${what}`,
  });
  if (type === 'DELETED') return told('NODES_CHANGED', 'was deleted');
  if (!before) return told('NODES_CHANGED', 'joined');
  if (model.cordoned && !before.cordoned) return told(isScalingDown(model) ? 'SCALE_DOWN' : 'DRAIN', 'was cordoned');
  if (isScalingDown(model) && !isScalingDown(before)) return told('SCALE_DOWN', 'was tainted by an autoscaler');
  if (!model.ready && before.ready && spellAt(history, model.name, 'NODE_LOST', timeMs))
    return told('NODE_LOST', 'stopped being ready');
  if (model.taints.length > before.taints.length)
    return pressuresOf(model).length > 0 ? told('NODE_PRESSURE', 'came under pressure') : told('TAINT', 'was tainted');
  const isRelabelled = JSON.stringify(before.labels) !== JSON.stringify(model.labels);
  return told('NODES_CHANGED', isRelabelled ? 'was relabelled' : 'can take pods again');
}

function explainPod(history: History, change: Change<Pod>): PodFate {
  const { model, before } = change;
  const told = (cause: PodFate['cause'], what: string): PodFate => ({
    cause,
    summary: `${model.name} ${what}`,
  });
  const wasPlaced = before !== undefined && isPlaced(before);
  if (!isActiveAfter(change) || (wasPlaced && isReady(before) && !isReady(model))) {
    const { cause, summary } = departureOf(history, change);
    return told(cause, summary);
  }
  if (wasPlaced && isReady(before) === isReady(model)) return told('UNKNOWN', 'changed its labels or its owner');
  // Becoming ready for the first time completes an arrival.
  if (wasPlaced && lifeOf(history, model)?.ready?.sequence !== change.sequence)
    return told('READINESS', `ready again on ${model.nodeName}`);
  const { cause, summary } = arrivalOf(history, model);
  if (wasPlaced) return told(cause === 'UNKNOWN' ? 'READINESS' : cause, `ready on ${model.nodeName}`);
  return told(cause, model.nodeName ? `bound to ${model.nodeName}, ${summary}` : summary);
}

export function explainMove(history: History, move: Move): PodFate {
  const { kind, name } = move.model;
  if (kind === 'Pod') return explainPod(history, move as Change<Pod>);
  if (kind === 'Node') return explainNode(history, move as Change<Node>);
  if (move.type === 'DELETED') return { cause: 'DELETED', summary: `${name} was deleted` };
  return move.before
    ? { cause: 'ROLLOUT', summary: `${name} got a new template` }
    : { cause: 'SCALED', summary: `${name} was created` };
}
