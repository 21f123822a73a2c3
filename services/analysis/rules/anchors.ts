// Finds the pods whose rules may select a pod, without a pass over all that have rules.
import { demandedLabelOf, demandsMetBy, ModelSet, type Pod, type Selector, type View } from '../../kube/index.js';

/** A namespace and a label that every pod which a rule selects has. Either may be left open. */
export type Anchor = string;

const ANY_NAMESPACE = '*';

/** Without a namespace: the rule may look at any. */
export function anchorOf(namespace: string | undefined, selector: Selector | undefined): Anchor {
  return `${namespace ?? ANY_NAMESPACE} ${demandedLabelOf({ selector })}`;
}

/** A rule that selects the pod has one of these. */
export function anchorsFitting({ namespace, labels }: Pod): Anchor[] {
  return demandsMetBy(labels).flatMap((label) => [`${namespace} ${label}`, `${ANY_NAMESPACE} ${label}`]);
}

class Anchored implements View<Pod> {
  readonly parts = new Map<Anchor, ModelSet<Pod>>();

  constructor(
    pods: readonly Pod[],
    private readonly anchorsOfRules: (pod: Pod) => readonly Anchor[],
  ) {
    for (const pod of pods) this.replace(undefined, pod);
  }

  replace(before: Pod | undefined, after: Pod | undefined): void {
    const [from, to] = [before ? this.anchorsOfRules(before) : [], after ? this.anchorsOfRules(after) : []];
    for (const anchor of new Set([...from, ...to])) {
      const part = this.parts.get(anchor) ?? new ModelSet();
      part.replace(from.includes(anchor) ? before : undefined, to.includes(anchor) ? after : undefined);
      if (part.size > 0) this.parts.set(anchor, part);
      else this.parts.delete(anchor);
    }
  }
}

/** As `pods.by`, but a pod is under the anchor of each of its rules. */
export function byAnchor(
  pods: ModelSet<Pod>,
  anchorsOfRules: (pod: Pod) => readonly Anchor[],
): ReadonlyMap<Anchor, ModelSet<Pod>> {
  return pods.viewOf(anchorsOfRules, undefined, () => new Anchored(pods.list(), anchorsOfRules)).parts;
}
