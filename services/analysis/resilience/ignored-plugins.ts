import type { Change, History, Pod } from '../../kube/index.js';
import type { SchedulerProfiles } from '../../simulator/index.js';
import { antiAffinityConflicts } from '../rules/index.js';
import { judgeBindings } from './agreement.js';
import { isBinding, newestBindings } from './bindings.js';

const RECENT_BINDINGS = 50;
/** Each may lie far back, and then costs a reading of the whole cluster. */
const MOST_OLD_BINDINGS = 3;
/** A scheduler cannot lack any other filter without its pods failing at the kubelet, so a lapse there is a stray binding. */
const OPTIONAL_FILTERS: readonly string[] = ['InterPodAffinity', 'PodTopologySpread'];

function bindingOf(history: History, pod: Pod): Change<Pod> | undefined {
  return history.changesTo(pod).find((change) => change.model.uid === pod.uid && isBinding(change));
}

/** The plugins that the log shows the scheduler to do without: by its newest bindings, and by those behind conflicts. */
export function ignoredPlugins(history: History, profiles: SchedulerProfiles): string[] {
  const latecomers = antiAffinityConflicts(history.state)
    .flatMap(({ pods }) =>
      pods.toSorted((a, b) => (b.scheduledAtMs ?? 0) - (a.scheduledAtMs ?? 0)).slice(0, MOST_OLD_BINDINGS),
    )
    .sort((a, b) => (b.scheduledAtMs ?? 0) - (a.scheduledAtMs ?? 0))
    .slice(0, MOST_OLD_BINDINGS)
    .flatMap((pod) => bindingOf(history, pod) ?? []);
  const bySequence = new Map(
    [...newestBindings(history, RECENT_BINDINGS), ...latecomers].map((each) => [each.sequence, each]),
  );
  const telling = [...bySequence.values()]
    .filter(
      ({ model: { spec } }) =>
        spec.requiredAntiAffinity || spec.requiredAffinity || spec.spreadConstraints?.some(({ required }) => required),
    )
    .sort((a, b) => b.sequence - a.sequence);
  const { impossible } = judgeBindings(history, telling, profiles);
  return OPTIONAL_FILTERS.filter((name) => impossible.some(({ plugin }) => plugin === name));
}
