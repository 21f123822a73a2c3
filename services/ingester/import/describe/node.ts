import { type Fields, type Manifest, PARTIAL_ANNOTATION, parseQuantity } from '../../../kube/index.js';
import { NODE_LEASE_NAMESPACE } from '../../record/normalise.js';
import { LineError } from '../errors.js';
import { annotationsOf, DATE, labelsOf, pairsOf, timeOf } from './words.js';

const CONDITION = new RegExp(String.raw`^(\S+) (True|False|Unknown) (${DATE}) (${DATE})(?: (\S+))?(?: (.*))?$`);
const POD_ROW = /^(\S+) (\S+) (\S+) \(-?\d+%\) (\S+) \(-?\d+%\) (\S+) \(-?\d+%\) (\S+) \(-?\d+%\)(?: \S+)?$/;
const TAINT = /^([^=:]+)(?:=([^:]*))?:(\w+)$/;
const SYSTEM_FIELDS: Readonly<Record<string, string>> = {
  bootID: 'Boot ID',
  kernelVersion: 'Kernel Version',
  osImage: 'OS Image',
  operatingSystem: 'Operating System',
  architecture: 'Architecture',
  containerRuntimeVersion: 'Container Runtime Version',
  kubeletVersion: 'Kubelet Version',
};

/** Columns are tabs in old releases and spaces in new ones and in pastes, so every run of either is one space here. */
interface Row {
  readonly text: string;
  readonly line: number;
}

/** By heading. What follows the heading on its own line is the first row. */
type Sections = ReadonlyMap<string, readonly Row[]>;

function sectionsOf(lines: readonly string[], firstLine: number): Sections {
  const sections = new Map<string, Row[]>();
  let rows: Row[] = [];
  for (const [at, line] of lines.entries()) {
    const headingEnd = /^\S/.test(line) ? line.indexOf(':') : -1;
    if (headingEnd >= 0) {
      rows = [];
      sections.set(line.slice(0, headingEnd), rows);
    }
    const text = line
      .slice(headingEnd + 1)
      .replace(/\s+/g, ' ')
      .trim();
    if (text !== '' && text !== '<none>') rows.push({ text, line: firstLine + at });
  }
  return sections;
}

function matched(pattern: RegExp, { text, line }: Row, what: string): (string | undefined)[] {
  const match = pattern.exec(text);
  if (!match)
    throw new LineError(
      line,
      `this is not ${what} as "kubectl describe nodes" prints it; was the line wrapped or cut?`,
    );
  return match.slice(1);
}

function conditionsOf(rows: readonly Row[]): Fields[] {
  // A message may run over several lines.
  const isCondition = ({ text }: Row): boolean => /^\S+ (?:True|False|Unknown) /.test(text);
  return rows.filter(isCondition).map((row) => {
    const [type, status, heartbeat, transition, reason, message] = matched(CONDITION, row, 'a condition');
    return {
      type,
      status,
      lastHeartbeatTime: timeOf(heartbeat),
      lastTransitionTime: timeOf(transition),
      reason,
      message,
    };
  });
}

function taintsOf(rows: readonly Row[]): Fields[] {
  return rows.flatMap(({ text, line }) =>
    text.split(/, ?/).map((taint) => {
      const [key, value, effect] = matched(TAINT, { text: taint, line }, 'a taint');
      return { key, value: value || undefined, effect };
    }),
  );
}

function amountsOf(row: Row, amounts: Readonly<Record<string, string | undefined>>): Fields {
  const entries = Object.entries(amounts);
  if (entries.some(([, amount]) => parseQuantity(amount) === undefined)) {
    throw new LineError(row.line, 'the row of this pod has an amount that is not a quantity');
  }
  return Object.fromEntries(entries.filter(([, amount]) => amount !== '0'));
}

function podOf(row: Row, nodeName: string): Manifest {
  const [namespace, name = '', cpu, cpuLimit, memory, memoryLimit] = matched(POD_ROW, row, 'the row of a pod');
  const limits = amountsOf(row, { cpu: cpuLimit, memory: memoryLimit });
  // Beside a limit, a request that is left out would default to it.
  const zeros = Object.fromEntries(Object.keys(limits).map((resource) => [resource, '0']));
  const resources = { requests: { ...zeros, ...amountsOf(row, { cpu, memory }) }, limits };
  return {
    kind: 'Pod',
    metadata: { name, namespace, annotations: { [PARTIAL_ANNOTATION]: 'kubectl describe nodes' } },
    spec: { nodeName, containers: [{ name: 'all', resources }] },
    status: { phase: 'Running' },
  };
}

function podsOf([total, ...table]: readonly Row[], nodeName: string): Manifest[] {
  const rows = table.filter(({ text }) => !/^(?:Namespace Name |-+ -+ )/.test(text));
  const pods = rows.map((row) => podOf(row, nodeName));
  const expected = Number(/^\((\d+) in total\)/.exec(total?.text ?? '')?.[1] ?? pods.length);
  if (total && pods.length !== expected) {
    throw new LineError(total.line, `the table is cut off: it has ${pods.length} of ${expected} pods`);
  }
  return pods;
}

export interface DescribedNode {
  readonly node: Manifest;
  readonly lease?: Manifest;
  /** Absent when the caller could not list pods. */
  readonly pods?: readonly Manifest[];
}

/** Undefined if the block describes something other than a node. */
export function describedNode(lines: readonly string[], firstLine: number): DescribedNode | undefined {
  const sections = sectionsOf(lines, firstLine);
  const texts = (heading: string): string[] => sections.get(heading)?.map(({ text }) => text) ?? [];
  const fields = (heading: string): Record<string, string> => pairsOf(texts(heading), /: ?/);
  const [name] = texts('Name');
  if (!name || !['Roles', 'Role', 'Taints', 'System Info'].some((heading) => sections.has(heading))) return undefined;
  // Roles and bindings have a "Role" too.
  if (!sections.has('CreationTimestamp') && !sections.has('Taints') && !sections.has('Roles')) return undefined;
  const podRows = sections.get('Non-terminated Pods');
  if (!sections.has('Capacity') || !(podRows || sections.has('Pods') || sections.has('Events'))) {
    throw new LineError(firstLine + lines.length - 1, `the description of the node on line ${firstLine} is cut off`);
  }

  const system = fields('System Info');
  const node: Manifest = {
    kind: 'Node',
    metadata: {
      name,
      labels: labelsOf(texts('Labels')),
      annotations: annotationsOf(texts('Annotations')),
      creationTimestamp: timeOf(texts('CreationTimestamp')[0]),
    },
    spec: {
      unschedulable: texts('Unschedulable')[0] === 'true' || undefined,
      taints: taintsOf(sections.get('Taints') ?? []),
      providerID: texts('ProviderID')[0],
    },
    status: {
      capacity: fields('Capacity'),
      allocatable: fields(sections.has('Allocatable') ? 'Allocatable' : 'Capacity'),
      conditions: conditionsOf(sections.get('Conditions') ?? []),
      nodeInfo: Object.fromEntries(Object.entries(SYSTEM_FIELDS).map(([field, label]) => [field, system[label]])),
    },
  };
  const renewTime = timeOf(fields('Lease').RenewTime);
  const lease = renewTime
    ? { kind: 'Lease', metadata: { name, namespace: NODE_LEASE_NAMESPACE }, spec: { renewTime } }
    : undefined;
  return { node, lease, pods: podRows && podsOf(podRows, name) };
}
