import { type ContainerStatus, isFinished, isTerminating, type Pod, type Termination } from '../../kube/index.js';

function exitWord({ reason, signal, exitCode }: Termination): string {
  return reason ?? (signal ? `Signal:${signal}` : `ExitCode:${exitCode}`);
}

function initStatus(pod: Pod): string | undefined {
  const specs = pod.spec.containers.filter(({ role }) => role);
  const isDone = ({ name, terminated, started }: ContainerStatus): boolean =>
    terminated?.exitCode === 0 ||
    (started === true && specs.some((each) => each.name === name && each.role === 'sidecar'));
  const statuses = pod.containers.filter(({ init }) => init);
  const index = statuses.findIndex((status) => !isDone(status));
  const waitedFor = statuses[index];
  if (!waitedFor) return undefined;
  if (waitedFor.terminated) return `Init:${exitWord(waitedFor.terminated)}`;
  const { waitingReason } = waitedFor;
  return waitingReason && waitingReason !== 'PodInitializing'
    ? `Init:${waitingReason}`
    : `Init:${index}/${specs.length}`;
}

function mainStatus(pod: Pod, otherwise: string): string {
  const statuses = pod.containers.filter(({ init }) => !init);
  const words = statuses.flatMap(
    ({ waitingReason, terminated }) => waitingReason ?? (terminated ? exitWord(terminated) : []),
  );
  const word = words[0] ?? otherwise;
  if (word !== 'Completed') return word;
  const runs = statuses.some(({ ready, running }) => ready && running);
  if (runs && pod.readyCondition) return 'Running';
  const failure = statuses.find(({ terminated }) => terminated?.exitCode)?.terminated;
  if (failure) return exitWord(failure);
  return runs ? 'NotReady' : word;
}

/** The STATUS column of `kubectl get pods`. */
export function podStatus(pod: Pod): string {
  if (isTerminating(pod) && pod.reason === 'NodeLost') return 'Unknown';
  if (isTerminating(pod) && !isFinished(pod)) return 'Terminating';
  const init = initStatus(pod);
  if (init && !pod.initialized) return init;
  const gated = pod.unscheduled?.reason === 'SchedulingGated';
  return mainStatus(pod, init ?? (gated ? 'SchedulingGated' : (pod.reason ?? pod.phase)));
}

/** The RESTARTS column: init containers count until the pod is initialized, sidecars always. */
export function podRestarts(pod: Pod): number {
  const initializing = !pod.initialized && initStatus(pod) !== undefined;
  const isSidecar = (name: string): boolean =>
    pod.spec.containers.some((each) => each.name === name && each.role === 'sidecar');
  return pod.containers
    .filter(({ init, name }) => (initializing ? init : !init || isSidecar(name)))
    .reduce((sum, { restarts }) => sum + restarts, 0);
}
