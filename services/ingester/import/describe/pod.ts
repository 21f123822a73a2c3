import {
  DESCRIBED_POD,
  type Fields,
  fieldsOf,
  type Manifest,
  PARTIAL_ANNOTATION,
  timeMsOf,
} from '../../../kube/index.js';
import { LineError } from '../errors.js';
import { AGE, type Ago, ago } from './ages.js';
import { containerSpecOf, containerStatusOf } from './container.js';
import { type DescribedEvent, eventManifest, eventsIn } from './events.js';
import { Outline } from './outline.js';
import { annotationsOf, labelsOf, timeOf } from './words.js';

const TERMINATING = new RegExp(String.raw`^Terminating(?: \(lasts (${AGE})\))?`);
const TOLERATION = /^(?!op=)([^=:\s]*)(?:=([^:\s]*))?(?::(\w+))?(?: |$)/;
/** By the word that kubectl prints as a volume's type: its field, and the heading and field of what it names. */
const VOLUME_TYPES: ReadonlyMap<string, readonly [field: string, heading?: string, nameField?: string]> = new Map([
  ['PersistentVolumeClaim', ['persistentVolumeClaim', 'ClaimName', 'claimName']],
  ['ConfigMap', ['configMap', 'Name', 'name']],
  ['Secret', ['secret', 'SecretName', 'secretName']],
  ['HostPath', ['hostPath', 'Path', 'path']],
  ['EmptyDir', ['emptyDir']],
  ['EphemeralVolume', ['ephemeral']],
  ['CSI', ['csi', 'Driver', 'driver']],
]);

export interface DescribedPod {
  readonly pod: Manifest;
  readonly events: readonly Manifest[];
  /** Present if it shows ages: the earliest time at which it can have been described, or 0. */
  readonly notBeforeMs?: number;
}

function volumeOf(volume: Outline): Fields {
  const [field, heading = '', nameField] = VOLUME_TYPES.get(volume.field('Type')?.split(' ', 1)[0] ?? '') ?? [];
  const optional = volume.field('Optional') === 'true' || undefined;
  const source = nameField ? { [nameField]: volume.field(heading), optional } : {};
  return { name: volume.heading, ...(field && { [field]: source }) };
}

function tolerationOf(text: string): Fields {
  const [, key, value, effect] = TOLERATION.exec(text) ?? [];
  const seconds = / for (\d+)s$/.exec(text)?.[1];
  const operator = value === undefined ? 'Exists' : undefined;
  return { key: key || undefined, operator, value, effect, tolerationSeconds: seconds && Number(seconds) };
}

function ownerOf(controller: string | undefined): Fields[] {
  const [kind, name] = controller?.split('/') ?? [];
  return name ? [{ kind, name, controller: true }] : [];
}

/** The table of conditions has neither reasons nor times. The Events have both. */
function conditionsOf(rows: readonly Outline[], events: readonly DescribedEvent[], born: unknown): Fields[] {
  const refusals = events.filter(({ reason }) => reason === 'FailedScheduling');
  const [latest] = refusals.toSorted((a, b) => a.last.agoMs - b.last.agoMs);
  const troubled = oldestOf(
    events.flatMap(({ type, reporter, first }) => (type === 'Warning' && reporter === 'kubelet' ? first : [])),
  );
  return rows.flatMap(({ text }) => {
    const [, type, status] = /^(\S+) (True|False|Unknown)$/.exec(text) ?? [];
    if (type === 'Ready' && status === 'False') return { type, status, lastTransitionTime: troubled };
    if (type !== 'PodScheduled' || status !== 'False') return type ? { type, status } : [];
    return { type, status, reason: latest && 'Unschedulable', message: latest?.message, lastTransitionTime: born };
  });
}

/** kubectl prints no phase for a pod that is being deleted. */
function phaseOf(shown: string, statuses: readonly Fields[]): string {
  if (!TERMINATING.test(shown)) return shown;
  const hasRun = statuses.some(({ state, restartCount }) => !fieldsOf(state).waiting || restartCount !== 0);
  return hasRun ? 'Running' : 'Pending';
}

function oldestOf(ages: readonly Ago[]): Ago | undefined {
  return ages.toSorted((a, b) => b.agoMs - a.agoMs)[0];
}

/** Undefined if the block describes something other than a pod. */
export function describedPod(lines: readonly string[], firstLine: number): DescribedPod | undefined {
  const outline = Outline.of(lines, firstLine);
  const [name, namespace, shownStatus] = ['Name', 'Namespace', 'Status'].map((heading) => outline.field(heading));
  if (!name || !shownStatus || !outline.part('Node')) return undefined;
  const [initial = [], main = []] = ['Init Containers', 'Containers'].map((heading) =>
    outline.under(heading).filter((container) => container.part('Image')),
  );
  if (!['Conditions', 'Volumes', 'QoS Class', 'Events'].some((heading) => outline.part(heading))) {
    const fault = 'is cut off, or has lost its indentation';
    throw new LineError(firstLine + lines.length - 1, `the description of the pod on line ${firstLine} ${fault}`);
  }
  if (main.length === 0) {
    throw new LineError(firstLine, 'the description of this pod shows no container; did it lose its indentation?');
  }

  const events = eventsIn(outline.under('Events'));
  const startTime = timeOf(outline.field('Start Time'));
  const born = startTime ?? oldestOf(events.map(({ first }) => first));
  const terminating = TERMINATING.exec(shownStatus);
  const deletion = terminating ? ago(terminating[1] ?? '') : undefined;
  const graceSeconds = Number.parseInt(outline.field('Termination Grace Period') ?? '', 10);
  const containerStatuses = main.flatMap(containerStatusOf);
  const pod: Manifest = {
    kind: 'Pod',
    metadata: {
      name,
      namespace,
      labels: labelsOf(outline.entries('Labels')),
      annotations: { ...annotationsOf(outline.entries('Annotations')), [PARTIAL_ANNOTATION]: DESCRIBED_POD },
      ownerReferences: ownerOf(outline.field('Controlled By')),
      creationTimestamp: born,
      deletionTimestamp: deletion,
      deletionGracePeriodSeconds: graceSeconds >= 0 ? graceSeconds : undefined,
    },
    spec: {
      nodeName: outline.field('Node')?.split('/', 1)[0] || undefined,
      priority: Number(outline.field('Priority') ?? 0),
      priorityClassName: outline.field('Priority Class Name'),
      runtimeClassName: outline.field('Runtime Class Name'),
      serviceAccountName: outline.field('Service Account'),
      initContainers: initial.map(containerSpecOf),
      containers: main.map(containerSpecOf),
      volumes: outline.under('Volumes').map(volumeOf),
      nodeSelector: labelsOf(outline.entries('Node-Selectors')),
      tolerations: outline.entries('Tolerations').map(tolerationOf),
    },
    status: {
      phase: phaseOf(shownStatus, containerStatuses),
      reason: outline.field('Reason'),
      message: outline.field('Message'),
      startTime,
      qosClass: outline.field('QoS Class'),
      nominatedNodeName: outline.field('NominatedNodeName'),
      conditions: conditionsOf(outline.under('Conditions'), events, born),
      initContainerStatuses: initial.flatMap(containerStatusOf),
      containerStatuses,
    },
  };
  // What a kubelet says of a pod, and the pod's deletion, come after its start.
  const sinceStart = events.flatMap(({ reporter, first }) => (reporter === 'kubelet' ? first : []));
  const lasted = oldestOf(deletion ? [...sinceStart, deletion] : sinceStart)?.agoMs ?? 0;
  const startMs = timeMsOf(startTime);
  const notBeforeMs = startMs === undefined ? 0 : startMs + lasted;
  return {
    pod,
    events: events.map((event, row) => eventManifest(event, row, { kind: 'Pod', namespace, name })),
    notBeforeMs: events.length > 0 || deletion ? notBeforeMs : undefined,
  };
}
