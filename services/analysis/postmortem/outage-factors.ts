import {
  type ClusterState,
  countOf,
  desiredOf,
  formatDuration,
  formatSelector,
  HOSTNAME_LABEL,
  isEligible,
  isPlaced,
  keyOf,
  listOf,
  podsOf,
  qualifiedName,
  shellWord,
} from '../../kube/index.js';
import { budgetsOf } from '../../simulator/index.js';
import { beganMs } from '../cascades/index.js';
import { historyAt, lifeOf } from '../disruptions/index.js';
import { concentrationsOf, type Outage, type OutagePhases, workloadGroup } from '../spread/index.js';
import type { Dossier } from './dossier.js';
import { agreeing, type Factor, type FactorFinder } from './factor.js';
import { namesOf } from './labels.js';
import { groupOfVictim, isSameOutage, type Story } from './stories.js';

const MOST_EXAMINED = 20;
/** A phase shorter than this is no lesson. */
const SLOW_SECONDS = 10;
const HONOURS_BUDGETS: readonly string[] = ['DRAIN', 'SCALE_DOWN', 'EVICTION_API'];

function subjectsOf(outages: readonly Outage[]): string {
  return namesOf(
    outages.map(({ subject }) => subject),
    4,
  );
}

/** The outages that a cascade brought about, each with the cluster just before that cascade. */
function struck({ history }: Dossier, { cascades, outages }: Story): { outage: Outage; before: ClusterState }[] {
  return outages.slice(0, MOST_EXAMINED).flatMap((outage) => {
    const cascade = cascades.find((each) => each.outages.some((its) => isSameOutage(its, outage)));
    return cascade ? { outage, before: historyAt(history, beganMs(cascade.episodes[0]) - 1).state } : [];
  });
}

function pileUp({ history, clock }: Dossier, { subject, lastPod }: Outage, before: ClusterState): Factor[] {
  const [pile] = concentrationsOf(
    history.at(before.position.sequence),
    workloadGroup(subject),
    HOSTNAME_LABEL,
    before.position.sequence,
  );
  if (!pile || pile.toMs !== undefined || before.nodes().length < 2) return [];
  const name = qualifiedName(subject);
  const cordoned = [
    ...new Set(
      pile.evidence.flatMap((move) =>
        move.subject.kind === 'Node' && move.subject.name !== pile.domain ? move.subject.name : [],
      ),
    ),
  ];
  const free = before.nodes().filter((node) => node.name !== pile.domain && isEligible(lastPod.spec, node));
  const sentences = [
    `All ${podsOf(before, subject).filter(isPlaced).length} pods of ${name} were on ${pile.domain}, and had been since ${clock(pile.fromMs)}${pile.fromMs <= history.start.timeMs ? ' at least' : ''}.`,
    cordoned.length > 0
      ? `Draining ${listOf(cordoned)} had put them there: a replacement cannot go to a node that is still cordoned.`
      : '',
    free.length > 0
      ? `By then ${namesOf(free)} could take pods, but Kubernetes does not move a pod that is running.`
      : '',
  ];
  const hasRule = lastPod.spec.spreadConstraints ?? lastPod.spec.requiredAntiAffinity;
  return [
    { cause: sentences.filter(Boolean).join(' ') },
    ...(cordoned.length > 0
      ? [
          {
            prevention:
              'Uncordon each node before draining the next, and check `twin what-if --drain NODE` first. `twin drain` plans a series of drains in which no workload loses all its pods.',
          },
        ]
      : []),
    ...(hasRule
      ? []
      : [
          {
            prevention: `Give ${name} a topology spread constraint on ${HOSTNAME_LABEL}, and run \`twin rebalance\` when its pods have piled up.`,
          },
        ]),
  ];
}

const pileUps: FactorFinder = (dossier, story) =>
  struck(dossier, story)
    .slice(0, 3)
    .flatMap(({ outage, before }) => pileUp(dossier, outage, before));

const singlePoints: FactorFinder = (dossier, story) => {
  const hit = struck(dossier, story);
  const single = hit
    .filter(({ outage, before }) => desiredOf(before, outage.subject) === 1)
    .map(({ outage }) => outage);
  const [only, other] = hit[0]?.before.nodes() ?? [];
  const factors: Factor[] = [];
  if (single.length > 0)
    factors.push({
      worse: `${subjectsOf(single)} ran a single replica${agreeing(single, '', ' each')}, so losing one pod was an outage.`,
      prevention: `Run two or more replicas, on different nodes, of whatever must stay up: ${subjectsOf(single)}.`,
    });
  if (only && !other)
    factors.push({
      worse: `${only.name} was the only node, so replacements had nowhere to go.`,
      prevention: 'Keep a second node with room for the pods of the first.',
    });
  return factors;
};

const missingBudgets: FactorFinder = (dossier, story) => {
  const bare = struck(dossier, story).filter(
    ({ outage: { cause, subject, lastPod }, before }) =>
      HONOURS_BUDGETS.includes(cause) &&
      before.covers('PodDisruptionBudget') &&
      (desiredOf(before, subject) ?? 0) > 1 &&
      budgetsOf(before, lastPod).length === 0,
  );
  const [first] = bare;
  if (!first) return [];
  const {
    outage: { subject },
    before,
  } = first;
  const spared = story.cascades
    .flatMap(({ evictions }) => evictions)
    .filter(({ pod }) => budgetsOf(before, pod).length > 0)
    .map((eviction) => groupOfVictim(dossier.history, eviction))
    .filter((group) => !story.down.has(keyOf(group)));
  const selector = before.controller(subject)?.selector;
  const words = [subject.namespace ?? '', subject.name, formatSelector(selector ?? [])].map(shellWord);
  const command = selector
    ? `: \`kubectl -n ${words[0]} create pdb ${words[1]} --selector=${words[2]} --max-unavailable=1\``
    : '';
  const names = subjectsOf(bare.map(({ outage }) => outage));
  const contrast = spared.length > 0 ? ` The same evictions left ${namesOf(spared)} serving, under a budget.` : '';
  return [
    {
      cause: `${names} had no PodDisruptionBudget, so ${agreeing(bare, 'its', 'their')} pods were evicted without waiting for replacements.${contrast}`,
      prevention: `Give ${names} a PodDisruptionBudget${command}.`,
    },
  ];
};

function waitingReason({ history }: Dossier, { evidence: [, ready] }: Outage): string {
  const pod = ready && history.change(ready.sequence)?.model;
  const bound = pod?.kind === 'Pod' ? lifeOf(history, pod)?.bound : undefined;
  const message = bound?.before?.unscheduled?.message?.split(/\.(?:\s|$)/)[0];
  return message ? ` The scheduler said: "${message.slice(0, 200)}".` : '';
}

const slowPhases: FactorFinder = (dossier, { outages }) => {
  const replaced = outages.filter(({ evidence: [last, next] }) => next && last?.subject.name !== next.subject.name);
  // No replacement was missed while one had been tried, or while the old pod was merely unready.
  const unanswered = replaced.filter(
    ({ failedReplacements, cause }) => failedReplacements === 0 && cause !== 'READINESS',
  );
  const slowIn = (phase: keyof OutagePhases): { slow: Outage[]; took: string } => {
    const slow = (phase === 'uncreatedSeconds' ? unanswered : replaced).filter(
      ({ phases, seconds }) => phases && phases[phase] >= Math.max(SLOW_SECONDS, seconds / 3),
    );
    const longest = slow.reduce((most, { phases }) => Math.max(most, phases?.[phase] ?? 0), 0);
    return { slow, took: `${agreeing(slow, '', 'up to ')}${formatDuration(longest * 1000)}` };
  };
  const [uncreated, unscheduled, starting] = [
    slowIn('uncreatedSeconds'),
    slowIn('unscheduledSeconds'),
    slowIn('startingSeconds'),
  ];
  const factors: Factor[] = [];
  if (uncreated.slow.length > 0)
    factors.push({ worse: `No replacement was created for ${subjectsOf(uncreated.slow)} for ${uncreated.took}.` });
  for (const { subject, failedReplacements } of outages.filter((each) => each.failedReplacements > 0).slice(0, 3))
    factors.push({
      worse: `${countOf(failedReplacements, 'replacement')} for ${qualifiedName(subject)} did not become ready before a later one did.`,
    });
  if (unscheduled.slow[0])
    factors.push({
      worse: `Replacements for ${subjectsOf(unscheduled.slow)} waited ${unscheduled.took} for a node.${waitingReason(dossier, unscheduled.slow[0])}`,
    });
  if (starting.slow.length > 0)
    factors.push({
      worse: `A new pod of ${subjectsOf(starting.slow)} took ${starting.took} to become ready once it had a node.`,
    });
  return factors;
};

const rollouts: FactorFinder = ({ history }, { outages }) => {
  const rolled = outages.filter(({ cause }) => cause === 'ROLLOUT');
  if (rolled.length === 0) return [];
  const recreated = rolled.filter(
    ({ subject, onset }) => history.at(onset.sequence).state.controller(subject)?.strategy === 'Recreate',
  );
  const cause =
    recreated.length > 0
      ? `${subjectsOf(recreated)} rolls out with the strategy Recreate, which stops every pod before it starts one.`
      : undefined;
  return [
    {
      cause,
      prevention: `If two versions of ${subjectsOf(rolled)} can run side by side, roll out with RollingUpdate and maxUnavailable: 0.`,
    },
  ];
};

export const OUTAGE_FACTORS: readonly FactorFinder[] = [pileUps, missingBudgets, singlePoints, slowPhases, rollouts];
