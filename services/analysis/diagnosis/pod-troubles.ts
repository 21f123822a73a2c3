import {
  countOf,
  directOwnerOf,
  groupBy,
  listOf,
  ownerChain,
  type Pod,
  type Position,
  type Ref,
} from '../../kube/index.js';
import { isLooping } from '../health/container-faults.js';
import { nodeDoubt } from '../health/node-doubt.js';
import { podStatus } from '../health/pod-status.js';
import { plural } from '../words.js';
import { type Assessment, assessed, type Particulars, type Trouble, troubleText, worstFirst } from './assessment.js';
import { courseOf } from './course.js';
import type { PodPlan } from './dependencies.js';
import type { Inquiry } from './inquiry.js';
import { podConcerns } from './pod-concerns.js';
import { troubleOf } from './troubles/index.js';

/** Some pods of one workload that are in the same trouble. */
export interface Plight {
  readonly trouble: Trouble;
  readonly count: number;
  /** The pod that has been in it longest, or the controller that cannot make them. */
  readonly witness: Ref & Position;
  readonly plan: PodPlan;
  readonly pods: readonly Pod[];
}

/** Beyond this many pods that look alike, the rest are taken to share the first one's trouble. */
const MOST_ALIKE_EXAMINED = 10;

export function plightsOf(pods: readonly Pod[], inquiry: Inquiry): Plight[] {
  const oldestFirst = pods.toSorted((a, b) => (a.createdAtMs ?? 0) - (b.createdAtMs ?? 0));
  const { state, nowMs } = inquiry;
  const nodeLooks = new Map(
    [...new Set(pods.map(({ nodeName = '' }) => nodeName))].map((name) => [
      name,
      `${state.node(name)?.ready} ${nodeDoubt(state, name)?.reason}`,
    ]),
  );
  const lookOf = (pod: Pod): string =>
    `${directOwnerOf(pod)} ${podStatus(pod)} ${pod.readyCondition} ${isLooping(pod, nowMs)} ${nodeLooks.get(pod.nodeName ?? '')}`;
  const troubled = [...groupBy(oldestFirst, lookOf).values()].flatMap((alike) => {
    const troubles = alike.slice(0, MOST_ALIKE_EXAMINED).map((pod) => troubleOf(pod, inquiry));
    return alike.map((pod, index) => ({ pod, trouble: (troubles[index] ?? troubles[0]) as Trouble }));
  });
  const byState = groupBy(
    troubled.filter(({ trouble }) => trouble.verdict !== 'HEALTHY'),
    ({ trouble }) => `${trouble.verdict} ${trouble.state}`,
  );
  return [...byState.values()].flatMap(([first, ...others]) =>
    first
      ? {
          trouble: first.trouble,
          count: others.length + 1,
          witness: first.pod,
          plan: first.pod,
          pods: [first, ...others].map(({ pod }) => pod),
        }
      : [],
  );
}

/** The worst first, and among equals the commonest. */
export function byWeight(a: Plight, b: Plight): number {
  return worstFirst(a.trouble, b.trouble) || b.count - a.count;
}

/** What a trouble adds to a link, with the edits that could be behind it. */
export function particularsOf(
  group: Ref | undefined,
  { trouble, plan, pods }: Omit<Plight, 'count' | 'witness'>,
  inquiry: Inquiry,
): Particulars {
  const { verdict, state, detail, topic, container, ...particulars } = trouble;
  if (verdict !== 'FAILING') return particulars;
  const [pod] = pods;
  const top = group && inquiry.get(group);
  const owners = group ? [group, ...(top ? ownerChain(inquiry.state, top) : [])] : pods.slice(0, 1);
  const course = courseOf(group, pod, trouble, inquiry);
  return { ...particulars, sinceMs: course.onsetMs, course, concerns: podConcerns(owners, plan, trouble, inquiry) };
}

/** "9 pods are in a crash loop (…) and 1 is still starting". The first plight is the one that is followed. */
export function linkOfPlights(group: Ref, plights: readonly Plight[], inquiry: Inquiry): Assessment | undefined {
  const [chief] = plights;
  if (!chief) return undefined;
  const clauses = plights.map(
    ({ trouble, count }, index) =>
      `${index === 0 ? countOf(count, 'pod') : count} ${plural(count, 'is', 'are')} ${index < 2 ? troubleText(trouble) : trouble.state}`,
  );
  return assessed(chief.witness, chief.trouble.verdict, listOf(clauses), {
    ...particularsOf(group, chief, inquiry),
    related: [...(chief.trouble.related ?? []), ...plights.flatMap(({ pods }) => pods)],
    leads: plights.flatMap(({ trouble }) => trouble.leads ?? []),
  });
}
