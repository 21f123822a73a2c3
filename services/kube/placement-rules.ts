import { type Fields, fieldsOf, isFields, itemsOf, numberOf, textOf, textsOf, unlessEmpty } from './manifest.js';
import { requirementsOf, type Selector, selectorOf, selectorOfLabels } from './selector.js';

export interface Toleration {
  readonly key?: string;
  /** Absent means Equal. */
  readonly operator?: string;
  readonly value?: string;
  readonly effect?: string;
  readonly seconds?: number;
}

export interface NodeSelectorTerm {
  readonly labels: Selector;
  /** `matchFields`: only `metadata.name` exists. */
  readonly fields: Selector;
}

export interface PodAffinityTerm {
  readonly selector?: Selector;
  readonly topologyKey: string;
  readonly namespaces?: readonly string[];
  readonly namespaceSelector?: Selector;
}

export interface Weighted<Term> {
  readonly weight: number;
  readonly term: Term;
}

export interface SpreadConstraint {
  readonly maxSkew: number;
  readonly topologyKey: string;
  /** DoNotSchedule. */
  readonly required: boolean;
  readonly selector?: Selector;
  readonly matchLabelKeys?: readonly string[];
  readonly minDomains?: number;
  readonly honorsNodeAffinity: boolean;
  readonly honorsTaints: boolean;
}

/** Everything in a pod's spec that limits or steers where it runs. */
export interface PlacementRules {
  readonly tolerations?: readonly Toleration[];
  readonly nodeSelector?: Selector;
  /** Any one term must match. */
  readonly requiredNodeTerms?: readonly NodeSelectorTerm[];
  readonly preferredNodeTerms?: readonly Weighted<NodeSelectorTerm>[];
  readonly requiredAffinity?: readonly PodAffinityTerm[];
  readonly preferredAffinity?: readonly Weighted<PodAffinityTerm>[];
  readonly requiredAntiAffinity?: readonly PodAffinityTerm[];
  readonly preferredAntiAffinity?: readonly Weighted<PodAffinityTerm>[];
  readonly spreadConstraints?: readonly SpreadConstraint[];
}

export const REQUIRED_FIELD: string = 'requiredDuringSchedulingIgnoredDuringExecution';
export const PREFERRED_FIELD: string = 'preferredDuringSchedulingIgnoredDuringExecution';

function tolerationOf({ key, operator, value, effect, tolerationSeconds }: Fields): Toleration {
  return {
    key: textOf(key),
    operator: textOf(operator),
    value: textOf(value),
    effect: textOf(effect),
    seconds: numberOf(tolerationSeconds),
  };
}

function nodeTermOf({ matchExpressions, matchFields }: Fields): NodeSelectorTerm {
  return { labels: requirementsOf(matchExpressions), fields: requirementsOf(matchFields) };
}

/** From a NodeSelector, as in a pod's required node affinity or a volume's. */
export function nodeTermsOf(nodeSelector: unknown): readonly NodeSelectorTerm[] | undefined {
  return isFields(nodeSelector) ? itemsOf(nodeSelector.nodeSelectorTerms).map(nodeTermOf) : undefined;
}

function podTermOf({ labelSelector, topologyKey, namespaces, namespaceSelector }: Fields): PodAffinityTerm {
  return {
    selector: selectorOf(labelSelector),
    topologyKey: textOf(topologyKey) ?? '',
    namespaces: unlessEmpty(textsOf(namespaces)),
    namespaceSelector: selectorOf(namespaceSelector),
  };
}

function weightedOf<Term>(
  entries: unknown,
  field: string,
  termOf: (term: Fields) => Term,
): readonly Weighted<Term>[] | undefined {
  return unlessEmpty(
    itemsOf(entries).map((entry) => ({ weight: numberOf(entry.weight) ?? 0, term: termOf(fieldsOf(entry[field])) })),
  );
}

function spreadConstraintOf(constraint: Fields): SpreadConstraint {
  return {
    maxSkew: numberOf(constraint.maxSkew) ?? 1,
    topologyKey: textOf(constraint.topologyKey) ?? '',
    required: constraint.whenUnsatisfiable !== 'ScheduleAnyway',
    selector: selectorOf(constraint.labelSelector),
    matchLabelKeys: unlessEmpty(textsOf(constraint.matchLabelKeys)),
    minDomains: numberOf(constraint.minDomains),
    honorsNodeAffinity: constraint.nodeAffinityPolicy !== 'Ignore',
    honorsTaints: constraint.nodeTaintsPolicy === 'Honor',
  };
}

export function placementRulesOf(spec: Fields): PlacementRules {
  const affinity = fieldsOf(spec.affinity);
  const nodes = fieldsOf(affinity.nodeAffinity);
  const together = fieldsOf(affinity.podAffinity);
  const apart = fieldsOf(affinity.podAntiAffinity);
  return {
    tolerations: unlessEmpty(itemsOf(spec.tolerations).map(tolerationOf)),
    nodeSelector: unlessEmpty(selectorOfLabels(spec.nodeSelector)),
    requiredNodeTerms: nodeTermsOf(nodes[REQUIRED_FIELD]),
    preferredNodeTerms: weightedOf(nodes[PREFERRED_FIELD], 'preference', nodeTermOf),
    requiredAffinity: unlessEmpty(itemsOf(together[REQUIRED_FIELD]).map(podTermOf)),
    preferredAffinity: weightedOf(together[PREFERRED_FIELD], 'podAffinityTerm', podTermOf),
    requiredAntiAffinity: unlessEmpty(itemsOf(apart[REQUIRED_FIELD]).map(podTermOf)),
    preferredAntiAffinity: weightedOf(apart[PREFERRED_FIELD], 'podAffinityTerm', podTermOf),
    spreadConstraints: unlessEmpty(itemsOf(spec.topologySpreadConstraints).map(spreadConstraintOf)),
  };
}
