import {
  type History,
  type KubeEvent,
  MINUTE_MS,
  type Pod,
  parseQuantity,
  scopes,
  type Usage,
} from '../../kube/index.js';
import { historyAt, type Life, type Loss, lifeOf, messageOfEnd, podRef, recalled } from '../disruptions/index.js';

/** The figures in a kubelet's eviction message. Before Kubernetes 1.26 it gives no threshold. */
export interface Reading {
  readonly thresholdBytes?: number;
  /** How much had to be freed. */
  readonly shortfallBytes?: number;
  /** Of the starved resource, by the containers that it names: only those above their request. */
  readonly usedBytes?: number;
  readonly containersNamed: number;
}

/** Far more than a kubelet writes for any pod. */
const LONGEST_MESSAGE = 8192;
const MOST_SAMPLES = 300;

function readingOf(message: string = ''): Reading {
  const text = message.slice(0, LONGEST_MESSAGE);
  const [, threshold, available] = /Threshold quantity: ([^\s,]+), available: (\S+?)\.?(?:\s|$)/.exec(text) ?? [];
  const [thresholdBytes, availableBytes] = [parseQuantity(threshold), parseQuantity(available)];
  const used = [...text.matchAll(/ was using ([^\s,]+),/g)].flatMap(([, amount]) => parseQuantity(amount) ?? []);
  const isMeasured = thresholdBytes !== undefined && availableBytes !== undefined;
  return {
    thresholdBytes,
    shortfallBytes: isMeasured ? Math.max(thresholdBytes - availableBytes, 0) : undefined,
    usedBytes: used.length > 0 ? used.reduce((sum, bytes) => sum + bytes) : undefined,
    containersNamed: used.length,
  };
}

/** Every loss is of a recorded pod. */
export function victimOf(history: History, loss: Loss): Life {
  return lifeOf(history, loss) as Life;
}

export function eventAbout(history: History, loss: Loss, reason: string): KubeEvent | undefined {
  const since = historyAt(history, loss.recordedMs - 5 * MINUTE_MS).position.sequence;
  return historyAt(history, loss.recordedMs + MINUTE_MS)
    .lastSeenIn(scopes.eventsAbout(podRef(loss)), since)
    .map(({ model }) => model)
    .findLast((event) => event.reason === reason && (event.aboutUid ?? loss.uid) === loss.uid);
}

export function messageOfLoss(history: History, loss: Loss): string | undefined {
  const { departure, last } = victimOf(history, loss);
  const message = (departure && messageOfEnd(departure.model)) ?? messageOfEnd(last.model);
  return (
    message ?? (loss.cause === 'PREEMPTION' ? eventAbout(history, loss, 'Preempted')?.message : undefined)
  )?.trim();
}

export const readingOfLoss: (history: History, loss: Loss) => Reading = recalled(
  ({ uid }) => uid,
  (history, loss) => readingOf(messageOfLoss(history, loss)),
);

/** A pod's measurements up to a time, newest first. */
export function samplesOf(history: History, pod: Pod, untilMs: number, limit: number = MOST_SAMPLES): Usage[] {
  const upTo = history.positionAt(untilMs)?.sequence ?? 0;
  return history
    .changesTo({ kind: 'PodMetrics', namespace: pod.namespace, name: pod.name }, { upTo, limit, newestFirst: true })
    .flatMap(({ type, model }) => (type !== 'DELETED' && (model.podUid ?? pod.uid) === pod.uid ? model : []));
}

/** From the kubelet's message where that covers the whole pod, or else the larger of it and the last measurement. */
export function memoryOf(history: History, loss: Loss): number | undefined {
  const pod = victimOf(history, loss).last.model;
  const reading = loss.cause === 'MEMORY_PRESSURE' ? readingOfLoss(history, loss) : undefined;
  const told = reading?.usedBytes;
  const running = pod.spec.containers.filter(({ role }) => role !== 'init').length;
  if (told !== undefined && (reading?.containersNamed ?? 0) >= running) return told;
  const measured = samplesOf(history, pod, loss.timeMs, 3)[0]?.memoryBytes;
  return told === undefined ? measured : Math.max(told, measured ?? 0);
}
