import {
  type Change,
  type Controller,
  formatBytes,
  groupBy,
  HOUR_MS,
  isScalingDown,
  keyOf,
  listOf,
  type Node,
  type PodSpec,
  qualifiedName,
  type Ref,
} from '../../kube/index.js';
import { nodeShifts, rangeOf, specEdits } from '../disruptions/index.js';
import type { Dossier } from './dossier.js';
import { harmedIn } from './impact.js';
import { groupOfVictim, type Story } from './stories.js';

/** Something that a person or a tool did to the cluster. */
export interface Edit {
  readonly sequence: number;
  readonly timeMs: number;
  readonly what: string;
  readonly actor?: string;
}

interface Deed extends Omit<Edit, 'what'> {
  readonly verb: string;
  readonly name: string;
  readonly detail?: string;
}

export const LOOKBACK_MS: number = HOUR_MS;
const MOST_CHANGES_READ = 2000;
/** Like deeds by one actor this close together are one edit. */
const TOGETHER_MS = 3000;
/** They write status and their own taints. Removing a field leaves no manager, so then they only seem to be the last. */
const BYSTANDERS =
  /^(kubelet|kube-controller-manager|system:node:|system:serviceaccount:kube-system:(node|deployment)-controller)/;

function amounts({ containers }: PodSpec, field: 'requests' | 'limits'): string {
  const memory = containers.reduce((sum, container) => sum + (container[field].memory ?? 0), 0);
  const cpu = containers.reduce((sum, container) => sum + (container[field].cpu ?? 0), 0);
  return `${cpu ? `${cpu}m` : 'no'} CPU, ${memory ? formatBytes(memory) : 'no'} memory`;
}

const ASPECTS: Readonly<Record<string, (controller: Controller) => string | number | undefined>> = {
  replicas: ({ kind, desired }) => (kind === 'DaemonSet' ? undefined : desired),
  image: ({ template }) => template?.spec.containers.map(({ image }) => image).join(', '),
  requests: ({ template }) => template && amounts(template.spec, 'requests'),
  limits: ({ template }) => template && amounts(template.spec, 'limits'),
  'priority class': ({ template }) => template?.spec.priorityClassName ?? 'none',
};

function workloadDeed({ model, before, type }: Change<Controller>): Pick<Deed, 'verb' | 'detail'> {
  if (type === 'DELETED' || !before) return { verb: before ? 'Deleted' : 'Created' };
  const changed = Object.entries(ASPECTS).flatMap(([aspect, of]) =>
    of(before) === of(model) ? [] : `${aspect} ${of(before)} → ${of(model)}`,
  );
  return { verb: 'Changed', detail: changed.join('; ') || 'another part of its spec' };
}

function nodeDeed({ model, before, type }: Change<Node>): Pick<Deed, 'verb' | 'detail'> | undefined {
  if (type === 'DELETED' || !before) return { verb: before ? 'Deleted' : 'Added' };
  if (model.cordoned !== before.cordoned) return { verb: model.cordoned ? 'Cordoned' : 'Uncordoned' };
  if (isScalingDown(model) && !isScalingDown(before)) return { verb: 'Began to scale down' };
  const added = model.taints.filter(
    ({ key }) => !key.startsWith('node.kubernetes.io/') && !before.taints.some((old) => old.key === key),
  );
  return added.length > 0
    ? { verb: 'Tainted', detail: added.map(({ key, effect }) => `${key}:${effect}`).join(', ') }
    : undefined;
}

function deedOf(change: Change<Controller> | Change<Node>): Deed[] {
  const { model, sequence, timeMs, actor, listed } = change;
  const deed = model.kind === 'Node' ? nodeDeed(change as Change<Node>) : workloadDeed(change as Change<Controller>);
  if (!deed || (listed && !change.before)) return [];
  const isBystander = BYSTANDERS.test(actor ?? '') && deed.verb !== 'Added' && !deed.detail?.startsWith('replicas');
  return [
    {
      ...deed,
      sequence,
      timeMs,
      name: qualifiedName(model),
      verb: `${deed.verb} ${model.kind === 'Node' ? 'node' : model.kind}`,
      actor: isBystander ? undefined : actor,
    },
  ];
}

function merged(deeds: readonly Deed[]): Edit[] {
  const runs: [Deed, ...Deed[]][] = [];
  for (const deed of deeds) {
    const run = runs.at(-1);
    const [first] = run ?? [];
    const isLike = first?.verb === deed.verb && first.actor === deed.actor && first.detail === deed.detail;
    if (run && isLike && !deed.verb.startsWith('Cordoned') && deed.timeMs - first.timeMs <= TOGETHER_MS) run.push(deed);
    else runs.push([deed]);
  }
  return runs.map((run) => {
    const [{ verb, detail, sequence, timeMs, actor }] = run;
    const names = listOf(run.map(({ name }) => name));
    return {
      sequence,
      timeMs,
      actor,
      what: `${verb}${run.length > 1 ? 's' : ''} ${names}${detail ? `: ${detail}` : ''}`,
    };
  });
}

function workloadsInvolved(dossier: Dossier, story: Story): Ref[] {
  const culprits = story.cascades.flatMap(({ culprit: pod, evictions: [first] }) =>
    pod && first ? groupOfVictim(dossier.history, { pod, sequence: first.sequence }) : [],
  );
  return [...harmedIn(dossier, story), ...culprits];
}

/** Edits to nodes, and to the workloads involved in the incidents, oldest first. */
export function editsBetween(dossier: Dossier, fromMs: number, toMs: number): Edit[] {
  const { history, incidents } = dossier;
  const range = { ...rangeOf(history, fromMs, toMs), limit: MOST_CHANGES_READ, newestFirst: true };
  const involved = incidents.flatMap((story) => workloadsInvolved(dossier, story));
  const keys = new Set(involved.map(keyOf));
  const workloadChanges = [...groupBy(involved, ({ namespace }) => namespace ?? '').keys()]
    .flatMap((namespace) => specEdits(history, namespace, range))
    .filter(({ model }) => keys.has(keyOf(model)));
  return merged(
    [...workloadChanges, ...nodeShifts(history, undefined, range)]
      .flatMap(deedOf)
      .sort((a, b) => a.sequence - b.sequence),
  );
}
