import { spreadEffectKey, spreadViolations } from '../analysis/index.js';
import { keyOf, matches, type Pod, podsOf, podWith, type Ref, type Selector } from '../kube/index.js';
import type { Sandbox } from '../simulator/index.js';
import { replicaGroupsIn } from './groups.js';

interface Spreader {
  readonly group: Ref;
  readonly selectors: readonly (Selector | undefined)[];
}

function spreads({ spec }: Pod, required: boolean): boolean {
  return spec.spreadConstraints?.some((constraint) => constraint.required === required) ?? false;
}

/** The workloads with a DoNotSchedule constraint or, unless `required`, with a ScheduleAnyway one. */
export function spreadersIn(sandbox: Sandbox, namespace: string | undefined, required: boolean): Ref[] {
  return replicaGroupsIn(sandbox, namespace, (pod) => spreads(pod, required));
}

/** The spread constraints of one sort that a move could affect. */
export class Spreaders {
  private readonly byNamespace = new Map<string, Spreader[]>();

  constructor(
    private readonly sandbox: Sandbox,
    private readonly required: boolean,
  ) {}

  /** A test of whether the pod's move to a node takes a constraint further from holding. Undefined if none counts it. */
  harmedBy(pod: Pod): ((nodeName: string) => boolean) | undefined {
    const { sandbox, required } = this;
    const groups = this.over(pod);
    if (groups.length === 0) return undefined;
    const before = this.excessesOf(groups);
    // A thousand nodes may tie, and few of them differ to the constraints.
    const verdicts = new Map<string, boolean>();
    return (nodeName): boolean => {
      const effect = groups.map((group) => spreadEffectKey(sandbox.state, group, required, pod, nodeName)).join('|');
      if (!verdicts.has(effect)) {
        const rollBack = sandbox.checkpoint();
        sandbox.put(podWith(pod, { nodeName }));
        verdicts.set(
          effect,
          [...this.excessesOf(groups)].some(([rule, excess]) => excess > (before.get(rule) ?? 0)),
        );
        rollBack();
      }
      return verdicts.get(effect) === true;
    };
  }

  /** The workloads with a constraint that counts the pod. */
  private over({ namespace, labels }: Pod): Ref[] {
    const spreaders =
      this.byNamespace.get(namespace) ??
      spreadersIn(this.sandbox, namespace, this.required).map((group) => this.spreaderOf(group));
    this.byNamespace.set(namespace, spreaders);
    return spreaders.flatMap(({ group, selectors }) => (selectors.some((each) => matches(each, labels)) ? group : []));
  }

  /** For each constraint of theirs that does not hold, under a name that stays the same from move to move. */
  private excessesOf(groups: readonly Ref[]): Map<string, number> {
    const excesses = new Map<string, number>();
    for (const group of groups)
      for (const violation of spreadViolations(this.sandbox.state, group, this.required))
        excesses.set(`${keyOf(group)} ${violation.constraint.topologyKey}`, violation.excess());
    return excesses;
  }

  private spreaderOf(group: Ref): Spreader {
    const carrier = podsOf(this.sandbox.state, group).findLast((pod) => spreads(pod, this.required));
    // Without the keys that name one revision: a later one counts other pods.
    const selectors = (carrier?.spec.spreadConstraints ?? []).map(({ selector, matchLabelKeys }) =>
      selector?.filter(({ key }) => !matchLabelKeys?.includes(key)),
    );
    return { group, selectors };
  }
}
