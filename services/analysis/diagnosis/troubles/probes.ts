import { type Fields, fieldsOf, itemsOf, type Pod } from '../../../kube/index.js';
import { happenedAtMs } from '../../health/node-doubt.js';
import { kubectl, quoted } from '../../words.js';
import { PATIENCE_MS } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';

type ProbeType = 'Readiness' | 'Liveness' | 'Startup';

export interface FailedProbe {
  readonly text: string;
  readonly remedy: string;
  /** The application answered, and will go on answering so. A refused connection may only be a slow start. */
  readonly isDefinite: boolean;
}

/** A path, a gRPC service, a port name or a program that does not exist. A file that a probe reads may yet come. */
const DEFINITE_ANSWER =
  /statuscode: 4(?!08|25|29)\d\d|stat \S+: no such file|(command|executable file|:) not found|unknown service|strconv\.Atoi|port \S+ not found/;
/** The probe did not run, and so says nothing of why the container ended. */
const FOUND_DEAD =
  /CONTAINER_EXITED|container (is )?not running|stopped (container|state)|container not found|code = (NotFound|Canceled)/;

function targetOf({ httpGet, tcpSocket, grpc }: Fields): string | undefined {
  const { path = '/', port } = fieldsOf(httpGet ?? tcpSocket ?? grpc);
  return port === undefined ? undefined : `${httpGet ? `${path} on ` : ''}port ${port}`;
}

/** Where the probe of the pod's first unready container points. */
export function probeName(pod: Pod, type: ProbeType, { history }: Inquiry): string {
  const isUnready = ({ name }: Fields): boolean => !pod.containers.some((each) => each.name === name && each.ready);
  const [target] = itemsOf(fieldsOf(history.manifestOf(pod)?.spec).containers)
    .filter(isUnready)
    .flatMap((container) => targetOf(fieldsOf(container[`${type.toLowerCase()}Probe`])) ?? []);
  return `${type.toLowerCase()} probe${target ? ` of ${target}` : ''}`;
}

/** A probe's result is in no status, only in Events. The most telling is quoted, not the latest. */
export function failedProbe(pod: Pod, types: readonly ProbeType[], inquiry: Inquiry): FailedProbe | undefined {
  // The kubelet holds repeated Events back for minutes. One from well before the pod turned is of another matter.
  const sinceMs = (pod.readyChangedAtMs ?? 0) - PATIENCE_MS;
  const recent = inquiry.warningsAbout(pod).filter((event) => happenedAtMs(event) >= sinceMs);
  const failures = recent.flatMap(({ message }) => {
    const type = types.find((each) => message.startsWith(`${each} probe `));
    return type && !FOUND_DEAD.test(message) ? { type, message, isDefinite: DEFINITE_ANSWER.test(message) } : [];
  });
  const failure =
    failures.find(({ isDefinite }) => isDefinite) ??
    failures.find(({ message }) => /statuscode/.test(message)) ??
    failures[0];
  if (!failure) return undefined;
  const { type, message, isDefinite } = failure;
  const name = probeName(pod, type, inquiry);
  return {
    text: `the ${name} fails: ${quoted(message.replace(/^\w+ probe \w+: /, ''))}`,
    remedy: isDefinite
      ? `Point the ${type.toLowerCase()} probe at what the application serves.`
      : `Find why the application does not answer its ${type.toLowerCase()} probe, often a dependency: ${kubectl('logs', pod, '--all-containers')}.`,
    isDefinite,
  };
}
