import { isActive, type PlacementRules, type Pod, type PodTemplate } from '../../kube/index.js';

function textOf({ nodeSelector, tolerations, requiredNodeTerms }: PlacementRules): string {
  return JSON.stringify({ nodeSelector, tolerations, requiredNodeTerms });
}

function rulesOfTemplate({ spec, nodeName }: PodTemplate): PlacementRules {
  if (!nodeName) return spec;
  const fields = [{ key: 'metadata.name', operator: 'In', values: [nodeName] }];
  return { ...spec, requiredNodeTerms: [{ labels: [], fields }] };
}

/** Where a group's next pod may go, by the distinct rules of its pods. */
export class GroupRules {
  /** How many pods have each set of rules. */
  private readonly active = new Map<string, number>();
  private readonly inactive = new Map<string, number>();
  private hasDaemons = false;
  private last: { text: string; rules: readonly PlacementRules[] } | undefined;

  count(pod: Pod, step: 1 | -1): void {
    // A DaemonSet ties each pod to its own node, which says nothing of where the next may go.
    const isDaemon = pod.owner?.kind === 'DaemonSet';
    this.hasDaemons ||= isDaemon;
    const text = textOf(isDaemon ? { ...pod.spec, requiredNodeTerms: undefined } : pod.spec);
    const counts = isActive(pod) ? this.active : this.inactive;
    const count = (counts.get(text) ?? 0) + step;
    if (count > 0) counts.set(text, count);
    else counts.delete(text);
  }

  /** Pods outrank the template, because admission adds selectors and tolerations to them. One array while they hold. */
  distinct(template: PodTemplate | undefined): readonly PlacementRules[] {
    const byTemplate = template && (template.nodeName || this.hasDaemons || this.active.size === 0);
    const ofPods = this.active.size > 0 ? this.active : this.inactive;
    const texts = byTemplate ? [textOf(rulesOfTemplate(template))] : [...ofPods.keys()].sort();
    const text = `[${texts.join() || '{}'}]`;
    if (this.last?.text !== text) this.last = { text, rules: JSON.parse(text) };
    return this.last.rules;
  }
}
