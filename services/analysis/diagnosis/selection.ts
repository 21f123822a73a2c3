import {
  type Change,
  type ClusterState,
  type Controller,
  directOwnerOf,
  formatSelector,
  isController,
  isFinished,
  labelValue,
  type Model,
  matches,
  podsMatching,
  type Ref,
  replicaGroupOf,
  type Selector,
  scopes,
  selectedFrom,
  uniqueRefs,
} from '../../kube/index.js';
import { titleOf } from '../words.js';
import { type Concern, isBroken, type Particulars } from './assessment.js';
import type { Inquiry } from './inquiry.js';

const MAKER_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'] as const;

function makes(selector: Selector, model: Model | undefined): boolean {
  return (
    model !== undefined &&
    isController(model) &&
    model.template !== undefined &&
    matches(selector, model.template.labels)
  );
}

function makersIn(state: ClusterState, namespace: string): Controller[] {
  return MAKER_KINDS.flatMap((kind) => state.list(kind, namespace));
}

/** The replica groups and bare pods that have, or would make, pods that a selector matches. */
export function workloadsSelected(state: ClusterState, namespace: string, selector: Selector): Ref[] {
  const oneOfEachOwner = podsMatching(state, namespace, selector)
    .by(directOwnerOf)
    .entries()
    .flatMap(([, pods]) => pods.list().find((pod) => !isFinished(pod)) ?? []);
  const makers = MAKER_KINDS.flatMap((kind) =>
    selectedFrom(state.setOf(scopes.kind(kind, namespace)), selector, ({ template }) => template?.labels ?? {}).list(),
  ).filter(({ template }) => template);
  return uniqueRefs([...oneOfEachOwner, ...makers].map((each) => replicaGroupOf(state, each) ?? each));
}

/** Those whose pods it matched before a recent edit or deletion. */
export function workloadsOnceSelected(namespace: string, selector: Selector, inquiry: Inquiry): Ref[] {
  return uniqueRefs(
    MAKER_KINDS.flatMap((kind) => inquiry.editedVersions(kind, namespace)).filter((each) => makes(selector, each)),
  );
}

/** The workload whose pods meet most of a selector that matches none, and how they differ. */
function nearMiss(namespace: string, selector: Selector, { state }: Inquiry): string | undefined {
  const likeness = ({ template }: Controller): number =>
    selector.reduce((sum, requirement) => {
      const value = labelValue(template?.labels, requirement.key) ?? '';
      const isAlike =
        value !== '' && requirement.values.some((wanted) => wanted.includes(value) || value.includes(wanted));
      return sum + (matches([requirement], template?.labels ?? {}) ? 2 : Number(isAlike));
    }, 0);
  const makers = makersIn(state, namespace);
  const likenesses = makers.map(likeness);
  const most = likenesses.reduce((a, b) => Math.max(a, b), 0);
  const nearest = makers[likenesses.indexOf(most)];
  if (!nearest?.template || most === 0) return undefined;
  const { labels } = nearest.template;
  const differences = selector
    .filter((requirement) => !matches([requirement], labels))
    .map(({ key }) => (labelValue(labels, key) === undefined ? `no label ${key}` : `${key}=${labels[key]}`));
  return `the pods of ${titleOf(nearest)} have ${differences.join(' and ')}`;
}

/** Why no pod with these labels runs. */
export function absenceOfPods(namespace: string, selector: Selector, inquiry: Inquiry): Particulars {
  const [maker] = workloadsSelected(inquiry.state, namespace, selector);
  if (maker) return { cause: inquiry.assess(maker) };
  const former = workloadsOnceSelected(namespace, selector, inquiry);
  const fits = ({ type, model, before }: Change): boolean =>
    type === 'MODIFIED' && makes(selector, before) && !makes(selector, model);
  const reason = `Until then its pods matched ${formatSelector(selector)}.`;
  return {
    cause: former
      .filter((ref) => !inquiry.get(ref))
      .map((ref) => inquiry.assess(ref))
      .find(isBroken),
    aside: nearMiss(namespace, selector, inquiry),
    related: former,
    concerns: former.map((subject): Concern => ({ subject, tie: 'DECIDES', reason, fields: /labels/, fits })),
  };
}
