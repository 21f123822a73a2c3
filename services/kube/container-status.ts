import { type Fields, fieldsOf, isFields, itemsOf, numberOf, textOf, timeMsOf } from './manifest.js';

export interface Termination {
  readonly reason?: string;
  readonly exitCode: number;
  readonly signal?: number;
  readonly startedAtMs?: number;
  readonly finishedAtMs?: number;
}

export interface ContainerStatus {
  readonly name: string;
  readonly init?: true;
  readonly ready: boolean;
  readonly started?: boolean;
  readonly restarts: number;
  readonly running?: true;
  readonly waitingReason?: string;
  readonly waitingMessage?: string;
  readonly terminated?: Termination;
  readonly lastTerminated?: Termination;
}

function terminationOf(terminated: unknown): Termination | undefined {
  if (!isFields(terminated)) return undefined;
  return {
    reason: textOf(terminated.reason),
    exitCode: numberOf(terminated.exitCode) ?? 0,
    signal: numberOf(terminated.signal),
    startedAtMs: timeMsOf(terminated.startedAt),
    finishedAtMs: timeMsOf(terminated.finishedAt),
  };
}

function containerStatusOf(status: Fields, init: true | undefined): ContainerStatus {
  const state = fieldsOf(status.state);
  const waiting = fieldsOf(state.waiting);
  return {
    name: textOf(status.name) ?? '',
    init,
    ready: status.ready === true,
    started: typeof status.started === 'boolean' ? status.started : undefined,
    restarts: numberOf(status.restartCount) ?? 0,
    running: isFields(state.running) || undefined,
    waitingReason: textOf(waiting.reason),
    waitingMessage: textOf(waiting.message),
    terminated: terminationOf(state.terminated),
    lastTerminated: terminationOf(fieldsOf(status.lastState).terminated),
  };
}

/** Init containers first. */
export function containerStatusesOf(podStatus: Fields): ContainerStatus[] {
  return [
    ...itemsOf(podStatus.initContainerStatuses).map((status) => containerStatusOf(status, true)),
    ...itemsOf(podStatus.containerStatuses).map((status) => containerStatusOf(status, undefined)),
  ];
}
