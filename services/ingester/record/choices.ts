import { bareKind, customGroupOf, isSpellingOf, type KindInfo, kindInfo, RECORDED_KINDS } from '../../kube/index.js';

/** What is recorded, for watches and imports alike. Kinds are spelt as kubectl takes them, or as `*.GROUP`. */
export interface RecordingChoices {
  /** Only these, even if they are left out by default. `*` stands for the default ones. */
  readonly kinds?: readonly string[];
  readonly skipKinds?: readonly string[];
  /** The metadata of Secrets, without annotations. */
  readonly secretNames?: boolean;
  /** Of the workload and node kinds. */
  readonly keepLiterals?: boolean;
  readonly keepLiteralsOf?: readonly string[];
}

export interface Treatment {
  readonly recorded: boolean;
  /** Why it is left out, or what is thinned out of it. Absent when it is recorded whole. */
  readonly reason?: string;
}

const LEFT_OUT: Readonly<Record<string, string>> = {
  Endpoints: 'it repeats EndpointSlice',
  ControllerRevision: 'it repeats the templates of StatefulSets and DaemonSets',
  IPAddress: 'it repeats the addresses of Services',
  ComponentStatus: 'it cannot be watched',
  LeaseCandidate: 'it serves leader election, and churns',
  CSIStorageCapacity: 'it churns',
  'CiliumEndpoint.cilium.io': 'it repeats Pod',
  'CiliumEndpointSlice.cilium.io': 'it repeats Pod',
  'CiliumIdentity.cilium.io': 'it repeats the labels of pods',
  'VerticalPodAutoscalerCheckpoint.autoscaling.k8s.io': 'it churns',
  'UpdateRequest.kyverno.io': 'it churns',
};
const SCANNER_GROUPS = /(?:^|\.)(?:aquasecurity\.github\.io|wgpolicyk8s\.io|openreports\.io|kyverno\.io)$/;
const REPORT_GROUPS: readonly string[] = ['spdx.softwarecomposition.kubescape.io'];

const THINNED: Readonly<Record<string, string>> = {
  Lease: "only nodes' Leases are read, and only a silence is stored",
  NodeMetrics: 'a sample is stored when usage has moved',
  PodMetrics: 'a sample is stored when usage has moved',
  ConfigMap: "renewals of a leader's lock are not stored",
  Secret: 'only metadata is stored, without annotations',
};

function isAmong(info: KindInfo, spellings: readonly string[] = []): boolean {
  return spellings.some((spelling) =>
    isSpellingOf(info, spelling.startsWith('*.') ? `${info.plural}${spelling.slice(1)}` : spelling),
  );
}

function reasonToLeaveOut(kind: string): string | undefined {
  const group = customGroupOf(kind) ?? '';
  const isReport = REPORT_GROUPS.includes(group) || (SCANNER_GROUPS.test(group) && bareKind(kind).endsWith('Report'));
  return isReport ? "it is a scanner's report" : Object.hasOwn(LEFT_OUT, kind) ? LEFT_OUT[kind] : undefined;
}

function refusalOf(info: KindInfo, { kinds, skipKinds, secretNames }: RecordingChoices): string | undefined {
  if (isAmong(info, skipKinds)) return '--skip-kinds names it';
  if (info.kind === 'Secret') return secretNames ? undefined : 'Secrets are listed only with --secret-names';
  if (isAmong(info, kinds)) return undefined;
  return kinds?.length && !kinds.includes('*') ? '--kinds does not name it' : reasonToLeaveOut(info.kind);
}

export function treatmentOf(info: KindInfo, choices: RecordingChoices): Treatment {
  const refusal = refusalOf(info, choices);
  if (refusal) return { recorded: false, reason: refusal };
  return { recorded: true, reason: kindInfo(info.kind) && THINNED[info.kind] };
}

/** No choice keeps a Secret's. */
export function keepsLiterals(info: KindInfo, { keepLiterals, keepLiteralsOf }: RecordingChoices): boolean {
  if (info.kind === 'Secret') return false;
  return (
    isAmong(info, keepLiteralsOf) || (keepLiterals === true && RECORDED_KINDS.some(({ kind }) => kind === info.kind))
  );
}
