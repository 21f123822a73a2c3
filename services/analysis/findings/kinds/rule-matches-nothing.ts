import {
  type ClusterState,
  crossesNamespaces,
  domainOf,
  evidenceOf,
  formatSelector,
  groupBy,
  isPlaced,
  matches,
  type Pod,
  podSetOf,
  podsMatching,
  type Ref,
  type Selector,
} from '../../../kube/index.js';
import { anchorOf, anchorsFitting } from '../../rules/anchors.js';
import { domainNoun, titleOf, workloadOfGroup } from '../../words.js';
import type { PodChange } from '../changes.js';
import type { Draft } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Rule } from '../rule.js';
import { rising } from '../stages.js';

interface PlacementRule {
  readonly noun: string;
  readonly selector?: Selector;
  readonly topologyKey: string;
}

const KIND = 'RULE_MATCHES_NOTHING';
const MOST_DOMAINS_LISTED = 6;

/** Its rules for keeping pods of its own namespace apart that do not mean the pod itself. */
function rulesAboutOthers({ spec, labels }: Pod): PlacementRule[] {
  const { spreadConstraints = [], requiredAntiAffinity = [], preferredAntiAffinity = [] } = spec;
  const terms = [...requiredAntiAffinity, ...preferredAntiAffinity.map(({ term }) => term)].filter(
    (term) => !crossesNamespaces(term),
  );
  return [
    ...spreadConstraints
      .filter(({ selector }) => !matches(selector, labels))
      .map((each) => ({ ...each, noun: 'spread constraint' })),
    ...terms
      .filter(({ selector }) => !matches(selector, labels))
      .map((each) => ({ ...each, noun: 'anti-affinity rule' })),
  ];
}

function newestFirst({ createdAtMs = 0 }: Pod): number {
  return -createdAtMs;
}

function idleRuleOf(state: ClusterState, group: Ref): { readonly pod: Pod; readonly rule: PlacementRule } | undefined {
  const pod = podSetOf(state, group).where(isPlaced).least(newestFirst);
  const rule =
    pod && rulesAboutOthers(pod).find(({ selector }) => podsMatching(state, pod.namespace, selector).size === 0);
  return pod && rule && { pod, rule };
}

function draftOf(group: Ref, listed: boolean, exam: Examination): Draft | undefined {
  const idle = idleRuleOf(exam.state, group);
  if (!idle) return undefined;
  const previous = exam.held(KIND, group);
  const sinceMs = previous?.facts.sinceMs ?? exam.nowMs;
  return {
    stages: rising({ INFO: exam.shownFrom(sinceMs, listed, previous) }),
    tags: [anchorOf(group.namespace, idle.rule.selector)],
    facts: { sinceMs },
  };
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, listed } = change;
  if (!change.moved) return;
  const { group } = change;
  const own = group && (rulesAboutOthers(pod).length > 0 || exam.held(KIND, group)) ? [group] : [];
  const seeking = exam.holdsAny(KIND) ? anchorsFitting(pod).flatMap((anchor) => exam.allHeld(KIND, anchor)) : [];
  for (const each of [...own, ...seeking.map(({ subject }) => subject)])
    exam.review(KIND, each, () => draftOf(each, listed, exam));
}

/** `5/1/0`. */
function countsText(state: ClusterState, group: Ref, topologyKey: string): string {
  const pods = groupBy(podSetOf(state, group).where(isPlaced).list(), ({ nodeName }) => nodeName);
  const counts = [...groupBy(state.nodes(), (node) => domainOf(node, topologyKey))]
    .flatMap(([domain, nodes]) =>
      domain === undefined ? [] : nodes.reduce((sum, { name }) => sum + (pods.get(name)?.length ?? 0), 0),
    )
    .sort((a, b) => b - a);
  if (counts.length < 2) return '';
  return `; by ${domainNoun(topologyKey)} its pods are ${counts.slice(0, MOST_DOMAINS_LISTED).join('/')}${counts.length > MOST_DOMAINS_LISTED ? '/…' : ''}`;
}

function describe({ state, subject }: Case): Description {
  const { pod, rule } = idleRuleOf(state, subject) ?? {};
  if (!pod || !rule) return { summary: `A placement rule of ${titleOf(subject)} matches no pod.`, evidence: [] };
  const selects = rule.selector ? `selects ${formatSelector(rule.selector)}, which no pod has` : 'has no selector';
  return {
    summary: `The ${rule.noun} of ${titleOf(subject)} ${selects}, so it keeps nothing apart${countsText(state, subject, rule.topologyKey)}.`,
    remedy: 'If it is meant for its own pods, give it their labels. That restarts them.',
    affected: [workloadOfGroup(state, subject)],
    evidence: [evidenceOf(pod, `its ${rule.noun} ${selects}`)],
  };
}

export const ruleMatchesNothing: Rule = {
  kind: KIND,
  title: (name) => `A placement rule of ${name} that matches nothing`,
  isRisk: true,
  fades: true,
  onPod,
  describe,
};
