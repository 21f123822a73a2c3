import { hostname } from 'node:os';
import { type ClusterState, formatDuration, InputError, type Node, type Pod } from '../kube/index.js';

/** On each node or pod that a run has changed for a while. It is written with the change, so a kill leaves a trail. */
export const RUN_ANNOTATION = 'cluster-twin/changed-by';
/** A live run keeps putting it off, which is how another machine can tell that it lives. */
export const EXPIRY_ANNOTATION = 'cluster-twin/change-expires';

export function thisRun(): string {
  return `pid ${process.pid} on ${hostname()}`;
}

export function runOf({ annotations }: Node | Pod): string | undefined {
  return annotations?.[RUN_ANNOTATION];
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function refuseRival(marked: Node | Pod): void {
  const run = runOf(marked) ?? '';
  const refusal = `Another run (${run}) is changing this cluster. Wait for it, or stop it.`;
  const [, pid, host] = /^pid ([1-9]\d*) on (.*)$/.exec(run) ?? [];
  if (host === hostname()) {
    if (Number(pid) !== process.pid && isRunning(Number(pid))) throw new InputError(refusal);
    return;
  }
  const leftMs = Date.parse(marked.annotations?.[EXPIRY_ANNOTATION] ?? '') - Date.now();
  if (leftMs > 0) throw new InputError(`${refusal} If it was killed, try again in ${formatDuration(leftMs)}.`);
}

/** What dead runs have left changed. It throws if a live one has changes in place. */
export function leftoversIn(state: ClusterState): (Node | Pod)[] {
  const marked = [...state.nodes(), ...state.pods()].filter((each) => runOf(each) && each.deletionDueMs === undefined);
  for (const each of marked) refuseRival(each);
  return marked;
}
