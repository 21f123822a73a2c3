import { podRestarts, podStatus } from '../../../analysis/index.js';
import {
  conditionOf,
  type Fields,
  fieldsOf,
  isPartial,
  itemsOf,
  type Manifest,
  type Pod,
  podOf,
  timeMsOf,
} from '../../../kube/index.js';
import {
  Age,
  age,
  type Columns,
  condition,
  count,
  either,
  firstOf,
  joined,
  labels,
  lowerCase,
  Name,
  NONE,
  number,
  type Reader,
  type Since,
  selector,
  shortDuration,
  terminating,
  text,
  texts,
  UNKNOWN,
  UNSET,
  when,
} from './cells.js';

let lastPod: readonly [Fields, Pod] | undefined;

/** A row's cells are read one after another, so they share one model. */
function ofPod(read: (pod: Pod, since: Since) => string): Reader {
  return (object, since) => {
    if (lastPod?.[0] !== object) lastPod = [object, podOf(object as Manifest, { sequence: 0, timeMs: 0 })];
    return read(lastPod[1], since);
  };
}

/** A pod that is known only from a table has no containers to count, and "0/1" would be a false alarm. */
function ofContainers(read: (pod: Pod, since: Since) => string): Reader {
  return ofPod((pod, since) => (isPartial(pod) ? UNKNOWN : read(pod, since)));
}

/** Sidecars count; other init containers do not. */
function lastingContainers(pod: Pod): string[] {
  return pod.spec.containers.flatMap(({ name, role }) => (!role || role === 'sidecar' ? name : []));
}

function readyContainers(pod: Pod): string {
  const lasting = lastingContainers(pod);
  const ready = pod.containers.filter(({ name, ready, running }) => ready && running && lasting.includes(name));
  return `${ready.length}/${lasting.length}`;
}

function restarts(pod: Pod, since: Since): string {
  const total = podRestarts(pod);
  if (total === 0) return '0';
  const lasting = lastingContainers(pod);
  const counted = pod.containers.filter(({ name }) => !pod.initialized || lasting.includes(name));
  const lastMs = Math.max(...counted.map(({ lastTerminated }) => lastTerminated?.finishedAtMs ?? 0));
  return lastMs > 0 ? `${total} (${since(lastMs)} ago)` : String(total);
}

const gatesOf = texts('.spec.readinessGates[*].conditionType');

function readinessGates(pod: Fields): string {
  const gates = gatesOf(pod);
  const open = gates.filter((type) => conditionOf(fieldsOf(pod.status), type)?.status === 'True');
  return gates.length > 0 ? `${open.length}/${gates.length}` : NONE;
}

function completions({ spec, status }: Fields): string {
  const { completions: wanted, parallelism } = fieldsOf(spec);
  const atOnce = wanted === undefined && Number(parallelism) > 1 ? ` of ${parallelism}` : '';
  return `${fieldsOf(status).succeeded ?? 0}/${wanted ?? 1}${atOnce}`;
}

function jobDuration({ status }: Fields, since: Since): string {
  const { startTime, completionTime } = fieldsOf(status);
  const [startMs, endMs] = [startTime, completionTime].map(timeMsOf);
  if (startMs === undefined) return '';
  return endMs === undefined ? since(startMs) : shortDuration(endMs - startMs);
}

/** A metric's details are under its type's name: `ContainerResource` under `containerResource`. */
function metricText(metric: Fields, measured: Fields | undefined): string {
  const field = String(metric.type).replace(/^./, (letter) => letter.toLowerCase());
  const { name, target: wanted } = fieldsOf(metric[field]);
  const target = fieldsOf(wanted);
  const measure = ['averageValue', 'value'].find((each) => each in target) ?? 'averageUtilization';
  const shown = (amount: unknown, otherwise: string): string =>
    amount === undefined ? otherwise : `${amount}${measure === 'averageUtilization' ? '%' : ''}`;
  const current = fieldsOf(fieldsOf(measured?.[field]).current);
  const ratio = `${shown(current[measure], UNKNOWN)}/${shown(target[measure], '<auto>')}`;
  if (name) return `${name}: ${ratio}`;
  return measure === 'averageValue' && field !== 'pods' ? `${ratio} (avg)` : ratio;
}

function autoscalerTargets({ spec, status }: Fields): string {
  const measured = itemsOf(fieldsOf(status).currentMetrics);
  const metrics = itemsOf(fieldsOf(spec).metrics).map((metric, index) => metricText(metric, measured[index]));
  return firstOf(metrics, 2, ', ') || NONE;
}

function containersIn(template: string, prefix: string = '+'): Columns {
  return {
    [`${prefix}Containers`]: text(`${template}.spec.containers[*].name`),
    [`${prefix}Images`]: text(`${template}.spec.containers[*].image`),
  };
}

const CONTAINERS = containersIn('.spec.template');
const TEMPLATE: Columns = { ...CONTAINERS, '+Selector': selector('.spec.selector') };
const Ready = joined('/', number('.status.readyReplicas'), number('.spec.replicas'));
const REPLICAS: Columns = {
  Name,
  Desired: number('.spec.replicas'),
  Current: number('.status.replicas'),
  Ready: number('.status.readyReplicas'),
  Age,
};
const OWNER = '.metadata.ownerReferences[?(@.controller==true)]';
const ownerVersion = text(`${OWNER}.apiVersion`);
const ownerGroup: Reader = (object) => ownerVersion(object).replace(/\/?[^/]*$/, '');

export const WORKLOAD_COLUMNS: Readonly<Record<string, Columns>> = {
  Pod: {
    Name,
    Ready: ofContainers(readyContainers),
    Status: ofPod(podStatus),
    Restarts: ofContainers(restarts),
    Age,
    '+IP': text('.status.podIP', NONE),
    '+Node': text('.spec.nodeName', NONE),
    '+Nominated Node': text('.status.nominatedNodeName', NONE),
    '+Readiness Gates': readinessGates,
  },
  PodTemplate: { Name, ...containersIn('.template', ''), 'Pod Labels': labels('.template.metadata.labels') },
  Deployment: {
    Name,
    Ready,
    'Up-to-date': number('.status.updatedReplicas'),
    Available: number('.status.availableReplicas'),
    Age,
    ...TEMPLATE,
  },
  ReplicaSet: { ...REPLICAS, ...TEMPLATE },
  ReplicationController: { ...REPLICAS, ...CONTAINERS, '+Selector': labels('.spec.selector') },
  StatefulSet: { Name, Ready, Age, ...CONTAINERS },
  DaemonSet: {
    Name,
    Desired: number('.status.desiredNumberScheduled'),
    Current: number('.status.currentNumberScheduled'),
    Ready: number('.status.numberReady'),
    'Up-to-date': number('.status.updatedNumberScheduled'),
    Available: number('.status.numberAvailable'),
    'Node Selector': labels('.spec.template.spec.nodeSelector'),
    Age,
    ...TEMPLATE,
  },
  ControllerRevision: {
    Name,
    Controller: either(
      joined('/', lowerCase(joined('.', text(`${OWNER}.kind`), ownerGroup)), text(`${OWNER}.name`)),
      NONE,
    ),
    Revision: number('.revision'),
    Age,
  },
  Job: {
    Name,
    Status: either(
      ...['Complete', 'Failed'].map(condition),
      terminating,
      ...['Suspended', 'FailureTarget', 'SuccessCriteriaMet'].map(condition),
      'Running',
    ),
    Completions: completions,
    Duration: jobDuration,
    Age,
    ...TEMPLATE,
  },
  CronJob: {
    Name,
    Schedule: text('.spec.schedule'),
    Timezone: text('.spec.timeZone', NONE),
    Suspend: either(when('.spec.suspend', 'True'), 'False'),
    Active: count('.status.active[*]'),
    'Last Schedule': age('.status.lastScheduleTime', NONE),
    Age,
    ...containersIn('.spec.jobTemplate.spec.template'),
    '+Selector': selector('.spec.jobTemplate.spec.selector'),
  },
  HorizontalPodAutoscaler: {
    Name,
    Reference: joined('/', text('.spec.scaleTargetRef.kind'), text('.spec.scaleTargetRef.name')),
    Targets: autoscalerTargets,
    MinPods: text('.spec.minReplicas', UNSET),
    MaxPods: number('.spec.maxReplicas'),
    Replicas: number('.status.currentReplicas'),
    Age,
  },
  PodDisruptionBudget: {
    Name,
    'Min Available': text('.spec.minAvailable', 'N/A'),
    'Max Unavailable': text('.spec.maxUnavailable', 'N/A'),
    'Allowed Disruptions': number('.status.disruptionsAllowed'),
    Age,
  },
};
