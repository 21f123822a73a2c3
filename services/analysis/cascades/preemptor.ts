import { type History, MINUTE_MS, type Pod, qualifiedName, scopes } from '../../kube/index.js';
import { type Loss, lifeOf, nominations, rangeOf, WATCH_SKEW_MS } from '../disruptions/index.js';
import { eventAbout, victimOf } from './traces.js';

/** The scheduler deletes the victims and nominates the preemptor at about the same time, in either order. */
const NOMINATION_LAG_MS = 10_000;
const MOST_NOMINATIONS = 6;
const MOST_CHANGES = 200;

/** The Event names it by uid or, before Kubernetes 1.27, by name. */
function namedByEvent(history: History, loss: Loss, nominated: readonly Pod[]): Pod | undefined {
  const word = /^Preempted by (?:pod )?(.+) on node/.exec(eventAbout(history, loss, 'Preempted')?.message ?? '')?.[1];
  if (!word) return undefined;
  const isMeant = (pod: Pod): boolean => pod.uid === word || qualifiedName(pod) === word;
  return (
    nominated.find(isMeant) ??
    history.at(loss.sequence).state.members(scopes.podsOn(undefined)).find(isMeant) ??
    history.state.podsOn(loss.nodeName).find(isMeant)
  );
}

/** The pod that a victim had to make room for. */
export function preemptorOf(history: History, loss: Loss): Pod | undefined {
  const { nodeName, recordedMs } = loss;
  const { priority } = victimOf(history, loss).last.model.spec;
  const upTo = rangeOf(history, recordedMs, recordedMs + NOMINATION_LAG_MS).upTo;
  const nominated = [
    ...nominations(history, nodeName, { upTo: loss.sequence, limit: MOST_NOMINATIONS, newestFirst: true }),
    ...nominations(history, nodeName, { after: loss.sequence, upTo, limit: MOST_NOMINATIONS }),
  ]
    .sort((a, b) => Math.abs(a.timeMs - recordedMs) - Math.abs(b.timeMs - recordedMs))
    .map(({ model }) => model);
  const wasWaiting = (pod: Pod): boolean => {
    const life = lifeOf(history, pod);
    return pod.spec.priority > priority && ((life?.bound ?? life?.departure)?.sequence ?? Infinity) > loss.sequence;
  };
  const known = namedByEvent(history, loss, nominated) ?? nominated.find(wasWaiting);
  if (known || loss.found) return known;
  // A kubelet that makes room for a critical pod nominates nothing: the pod is bound already.
  const range = {
    ...rangeOf(history, recordedMs - 5 * WATCH_SKEW_MS, recordedMs + 2 * MINUTE_MS),
    limit: MOST_CHANGES,
  };
  return history
    .changesIn([scopes.podsOn(nodeName)], range)
    .find(
      ({ model, before, listed }) => !listed && model.nodeName && !before?.nodeName && model.spec.priority > priority,
    )?.model;
}
