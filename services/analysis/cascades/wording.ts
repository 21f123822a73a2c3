import {
  countOf,
  type Evidence,
  evidenceOf,
  formatDuration,
  gapCaveats,
  groupBy,
  type History,
  isStandIn,
  listOf,
  qualifiedName,
} from '../../kube/index.js';
import {
  type DisruptionCause,
  evictingTaints,
  isPressure,
  type Loss,
  lossWords,
  PRESSURE_CONDITIONS,
  type Spell,
} from '../disruptions/index.js';
import { culpritOf } from './culprit.js';
import type { Episode } from './episodes.js';
import type { EvictionCascade } from './eviction-cascade.js';
import { victimOf } from './traces.js';

const MOST_EPISODES_CITED = 10;
const MOST_EVICTIONS_CITED = 20;

const CAUSE_WORDS: Readonly<Record<DisruptionCause, string>> = {
  MEMORY_PRESSURE: 'Memory pressure on',
  DISK_PRESSURE: 'Disk pressure on',
  PID_PRESSURE: 'PID pressure on',
  NODE_LOST: 'The loss of',
  TAINT: 'A NoExecute taint on',
  PREEMPTION: 'Preemption on',
  DRAIN: 'The drain of',
  SCALE_DOWN: 'The scale-down of',
  EVICTION_API: 'The Eviction API on',
};

/** "Memory pressure on worker-1": each cause, and the nodes that it struck directly. */
export function cascadeTitle(...cascades: readonly EvictionCascade[]): string {
  const titles = [...groupBy(cascades, ({ cause }) => cause)].map(([cause, same], index) => {
    const direct = same.flatMap(({ evictions }) => evictions.filter(({ depth }) => depth === 1));
    const nodeNames = new Set(direct.map(({ nodeName }) => nodeName));
    const words = cause === 'DRAIN' && nodeNames.size > 1 ? 'The drains of' : CAUSE_WORDS[cause];
    return `${index === 0 ? words : lowered(words)} ${listOf([...nodeNames])}`;
  });
  return listOf(titles);
}

/** For the middle of a sentence. Names and acronyms keep their case. */
export function lowered(title: string): string {
  return title.replace(/^[A-Z](?=[a-z-]* )/, (letter) => letter.toLowerCase());
}

function chainSentence({ evictions }: EvictionCascade): string[] {
  const later = evictions.filter(({ depth }) => depth > 1);
  if (later.length === 0) return [];
  const ways = new Set(later.map(({ cause }) => (cause === 'PREEMPTION' ? 'preemption' : 'node pressure')));
  const nodeNames = listOf([...new Set(later.map(({ nodeName }) => nodeName))]);
  return [`Replacements then displaced ${later.length} more on ${nodeNames}, by ${listOf([...ways])}.`];
}

export function summaryOf(cascade: EvictionCascade): string {
  const { evictions, blame, rejectedAdmissions, startedAtMs } = cascade;
  const direct = evictions.filter(({ depth }) => depth === 1);
  const spanMs = (direct.at(-1)?.timeMs ?? startedAtMs) - startedAtMs;
  const needless = evictions.filter((eviction) => eviction.needless).length;
  const sentences = [
    `${cascadeTitle(cascade)} evicted ${countOf(direct.length, 'pod')}${spanMs >= 1000 ? ` in ${formatDuration(spanMs)}` : ''}.`,
    ...(blame ? [`The culprit was ${qualifiedName(blame.pod)}, which ${blame.deed}.`] : []),
    ...chainSentence(cascade),
  ];
  if (needless > 0)
    sentences.push(
      `${countOf(needless, 'eviction was', 'evictions were')} needless: evicting the culprit would have been enough.`,
    );
  if (rejectedAdmissions > 0) sentences.push(`The kubelet rejected ${countOf(rejectedAdmissions, 'new pod')}.`);
  return sentences.join(' ');
}

/** What the node showed when a spell began, without its name. */
export function spellOnset({ cause, from }: Spell): string {
  if (isPressure(cause)) return `reported ${PRESSURE_CONDITIONS[cause]}`;
  if (cause === 'DRAIN') return 'was cordoned';
  if (cause === 'SCALE_DOWN') return 'was tainted for removal by an autoscaler';
  if (cause === 'TAINT')
    return `was tainted ${listOf(evictingTaints(from.model).map(({ key }) => `${key}:NoExecute`))}`;
  return from.type === 'DELETED' ? 'was deleted with pods on it' : 'was marked not ready';
}

/** Undefined while it lasts, and when the spell is the deletion itself. */
export function spellEnding({ cause, from, until }: Spell): string | undefined {
  if (!until || until === from) return undefined;
  if (until.type === 'DELETED') return 'was deleted';
  if (isPressure(cause)) return `no longer reported ${PRESSURE_CONDITIONS[cause]}`;
  if (cause === 'DRAIN') return 'was uncordoned';
  return cause === 'NODE_LOST' ? 'was back in service' : 'had the taint removed';
}

function spellEvidence(spell: Spell | undefined): Evidence[] {
  if (!spell) return [];
  const { from, until } = spell;
  const ending = spellEnding(spell);
  const onset = evidenceOf(from.model, `${from.model.name} ${spellOnset(spell)}`);
  return until && ending ? [onset, evidenceOf(until.model, `${until.model.name} ${ending}`)] : [onset];
}

function lossEvidence(history: History, loss: Loss): Evidence {
  const { model } = history.change(loss.sequence) ?? victimOf(history, loss).last;
  return evidenceOf(
    model,
    `${isStandIn(model) ? qualifiedName(model) : loss.name} ${lossWords(loss.cause, loss.nodeName)}`,
  );
}

export function evidenceFor(history: History, { episodes, rejections }: EvictionCascade): Evidence[] {
  const cited = episodes.slice(0, MOST_EPISODES_CITED);
  const rejected = rejections[0] && history.change(rejections[0].sequence)?.model;
  const evidence = [
    ...cited.flatMap((episode) => [...spellEvidence(episode.spell), ...(culpritOf(history, episode)?.evidence ?? [])]),
    ...cited
      .flatMap(({ losses }) => losses)
      .slice(0, MOST_EVICTIONS_CITED)
      .map((loss) => lossEvidence(history, loss)),
    ...(rejected
      ? [evidenceOf(rejected, `The first of ${countOf(rejections.length, 'pod')} that the kubelet rejected`)]
      : []),
  ];
  return evidence.filter(({ sequence }) => sequence >= history.start.sequence).sort((a, b) => a.sequence - b.sequence);
}

function culpritCaveat(history: History, episode: Episode): string | undefined {
  const { cause, nodeName } = episode;
  const culprit = culpritOf(history, episode);
  if (culprit) return culprit.caveat;
  if (cause === 'PREEMPTION') return `The pod that preempted on ${nodeName} is not in the record.`;
  if (cause === 'PID_PRESSURE') return 'No culprit is named: Kubernetes reports no process counts for pods.';
  if (cause === 'DISK_PRESSURE')
    return 'No culprit is named: no evicted pod stood out, and the kubelet reports neither images, volumes nor the pods that it spared.';
  if (cause !== 'MEMORY_PRESSURE') return undefined;
  return history.state.covers('PodMetrics') && !episode.losses[0].found
    ? `No culprit is named: no pod on ${nodeName} was seen to grow or to stand out. The memory may have gone to the system itself.`
    : 'No culprit is named: no evicted pod stood out, and without pod metrics of that time one that survived leaves no trace.';
}

export function caveatsFor(history: History, { episodes, startedAtMs, endedAtMs }: EvictionCascade): string[] {
  const losses = episodes.flatMap((episode) => episode.losses);
  const [{ spell, cause }] = episodes;
  const caveats = new Set(
    episodes.slice(0, MOST_EPISODES_CITED).flatMap((episode) => culpritCaveat(history, episode) ?? []),
  );
  if (losses.some(({ found }) => found))
    caveats.add(
      "Some of this happened while the twin was not watching. Those times are the pods' own, pods that were deleted by then are missing, and outages are unknown.",
    );
  else if (spell?.from.listed)
    caveats.add('The cause was there when the twin first saw the node, so earlier evictions may be missing.');
  if (losses.some(({ signal }) => signal === 'DELETED'))
    caveats.add('Some pods were deleted without a stated reason, and are counted because of the state of their node.');
  if (!history.state.covers('Node') && !isPressure(cause) && cause !== 'PREEMPTION')
    caveats.add(
      'Nodes were not recorded, so a drain, a scale-down and a lost node cannot be told from other evictions.',
    );
  const fromMs = Math.min(spell?.fromMs ?? Infinity, startedAtMs) - 1;
  return [...caveats, ...gapCaveats(history, fromMs, Math.max(spell?.until?.timeMs ?? 0, endedAtMs ?? Infinity))];
}
