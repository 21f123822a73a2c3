import { CORDON_TAINT, formatBytes, type Node, nodeCondition, pressuresOf } from '../../../kube/index.js';
import { addedAndRemoved, moved, type Phrases } from './phrases.js';

function readinessOf(node: Node): string {
  const status = nodeCondition(node, 'Ready')?.status;
  if (node.ready) return 'Ready';
  return status === 'False' ? 'NotReady' : 'Unknown';
}

function faultsOf(node: Node): string[] {
  return node.conditions.flatMap(({ type, status }) => (type !== 'Ready' && status === 'True' ? type : []));
}

function taintsOf(node: Node, withCordon: boolean): string[] {
  return node.taints
    .filter(({ key }) => withCordon || key !== CORDON_TAINT.key)
    .map(({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`);
}

function allocatableOf({ allocatable: { cpu = 0, memory = 0 } }: Node): string {
  return `${cpu}m/${formatBytes(memory)}`;
}

export function nodeChanged(before: Node, after: Node): Phrases {
  const [had, has] = [faultsOf(before), faultsOf(after)];
  const isCordonChange = before.cordoned !== after.cordoned;
  const isUnknown = readinessOf(after) === 'Unknown';
  return [
    moved(readinessOf(before), readinessOf(after)),
    isCordonChange && (after.cordoned ? 'cordoned' : 'uncordoned'),
    ...has.map((type) => !had.includes(type) && `${type} began`),
    ...had.map((type) => !has.includes(type) && !isUnknown && `${type} ended`),
    before.bootId && after.bootId && before.bootId !== after.bootId && 'rebooted',
    ...addedAndRemoved('taint', taintsOf(before, !isCordonChange), taintsOf(after, !isCordonChange)),
    moved(before.kubeletVersion, after.kubeletVersion, 'kubelet'),
    moved(allocatableOf(before), allocatableOf(after), 'allocatable'),
  ];
}

export function nodeStanding(node: Node): Phrases {
  return [nodeCondition(node, 'Ready') && readinessOf(node), node.cordoned && 'cordoned', ...pressuresOf(node)];
}
