import { conditionOf, type Fields, fieldsOf, itemsOf, numberOf, REDACTED, textMapOf } from '../../../kube/index.js';
import {
  Age,
  age,
  type Columns,
  condition,
  count,
  either,
  flag,
  joined,
  lowerCase,
  Name,
  NONE,
  number,
  type Reader,
  selector,
  shortDuration,
  sortedSet,
  text,
  UNKNOWN,
  UNSET,
  when,
} from './cells.js';

function nodeRoles({ metadata }: Fields): string {
  const roles = Object.entries(textMapOf(fieldsOf(metadata).labels)).map(([key, value]) =>
    key === 'kubernetes.io/role' ? value : (/^node-role\.kubernetes\.io\/(.+)/.exec(key)?.[1] ?? ''),
  );
  return sortedSet(roles.filter(Boolean)).join(',') || NONE;
}

function nodeAddress(type: string): Reader {
  const all = text(`.status.addresses[?(@.type=="${type}")].address`, NONE);
  return (node) => all(node).replace(/,.*/, '');
}

function quotaUse(ofLimits: boolean): Reader {
  return ({ status }) => {
    const [hard, used] = [textMapOf(fieldsOf(status).hard), textMapOf(fieldsOf(status).used)];
    return sortedSet(Object.keys(hard))
      .filter((name) => name.startsWith('limits.') === ofLimits)
      .map((name) => `${name}: ${used[name] ?? 0}/${hard[name]}`)
      .join(', ');
  };
}

function availability({ status }: Fields): string {
  const { status: state = 'Unknown', reason } = conditionOf(fieldsOf(status), 'Available') ?? {};
  return state === 'True' || !reason ? String(state) : `${state} (${reason})`;
}

function requestedDuration({ spec }: Fields): string {
  const seconds = numberOf(fieldsOf(spec).expirationSeconds);
  return seconds === undefined ? NONE : shortDuration(seconds * 1000);
}

function serviceAccounts({ subjects }: Fields): string {
  const accounts = itemsOf(subjects).filter(({ kind }) => kind === 'ServiceAccount');
  return accounts.map(({ namespace = '', name }) => `${namespace}/${name}`).join(', ');
}

const firstSeen = either(age('.firstTimestamp', ''), age('.eventTime'));
const message = text('.message');

const BINDING: Columns = {
  Name,
  Role: joined('/', text('.roleRef.kind'), text('.roleRef.name')),
  Age,
  '+Users': text('.subjects[?(@.kind=="User")].name', '', ', '),
  '+Groups': text('.subjects[?(@.kind=="Group")].name', '', ', '),
  '+ServiceAccounts': serviceAccounts,
};
const WEBHOOKS: Columns = { Name, Webhooks: count('.webhooks[*]'), Age };
const ParamKind = either(joined('/', text('.spec.paramKind.apiVersion'), text('.spec.paramKind.kind')), UNSET);
const POLICY_BINDING: Columns = {
  Name,
  PolicyName: text('.spec.policyName'),
  ParamRef: either(
    when('.spec.paramRef.name', joined('/', text('.spec.paramRef.namespace', '*'), text('.spec.paramRef.name'))),
    when('.spec.paramRef.selector', selector('.spec.paramRef.selector')),
    UNSET,
  ),
  Age,
};
const QUEUING = '.spec.limited.limitResponse.queuing';

export const CLUSTER_COLUMNS: Readonly<Record<string, Columns>> = {
  Node: {
    Name,
    Status: joined(
      ',',
      either(condition('Ready'), when('.status.conditions[?(@.type=="Ready")]', 'NotReady'), 'Unknown'),
      when('.spec.unschedulable', 'SchedulingDisabled'),
    ),
    Roles: nodeRoles,
    Age,
    Version: text('.status.nodeInfo.kubeletVersion'),
    '+Internal-IP': nodeAddress('InternalIP'),
    '+External-IP': nodeAddress('ExternalIP'),
    '+OS-Image': text('.status.nodeInfo.osImage', UNKNOWN),
    '+Kernel-Version': text('.status.nodeInfo.kernelVersion', UNKNOWN),
    '+Container-Runtime': text('.status.nodeInfo.containerRuntimeVersion', UNKNOWN),
  },
  Namespace: { Name, Status: text('.status.phase'), Age },
  Event: {
    'Last Seen': either(age('.series.lastObservedTime', ''), age('.lastTimestamp', ''), firstSeen),
    Type: text('.type'),
    Reason: text('.reason'),
    Object: joined('/', lowerCase(text('.involvedObject.kind')), text('.involvedObject.name')),
    '+Subobject': text('.involvedObject.fieldPath'),
    '+Source': joined(
      ', ',
      either(text('.source.component'), text('.reportingComponent')),
      either(text('.source.host'), text('.reportingInstance')),
    ),
    Message: (event) => message(event).trim(),
    '+First Seen': firstSeen,
    '+Count': either(number('.series.count'), number('.count'), () => 1),
    '+Name': Name,
  },
  ConfigMap: { Name, Data: count('.data.*', '.binaryData.*'), Age },
  Secret: { Name, Type: text('.type', REDACTED), Data: either(when('.type', count('.data.*')), REDACTED), Age },
  ServiceAccount: { Name, Secrets: count('.secrets[*]'), Age },
  ResourceQuota: { Name, Request: quotaUse(false), Limit: quotaUse(true), Age },
  RoleBinding: BINDING,
  ClusterRoleBinding: BINDING,
  PriorityClass: {
    Name,
    Value: number('.value'),
    'Global-Default': flag('.globalDefault'),
    Age,
    PreemptionPolicy: text('.preemptionPolicy'),
  },
  RuntimeClass: { Name, Handler: text('.handler'), Age },
  Lease: { Name, Holder: text('.spec.holderIdentity'), Age },
  APIService: {
    Name,
    Service: either(joined('/', text('.spec.service.namespace'), text('.spec.service.name')), 'Local'),
    Available: availability,
    Age,
  },
  CertificateSigningRequest: {
    Name,
    Age,
    SignerName: text('.spec.signerName', NONE),
    Requestor: text('.spec.username'),
    RequestedDuration: requestedDuration,
    Condition: joined(
      ',',
      either(condition('Denied'), condition('Approved'), 'Pending'),
      condition('Failed'),
      when('.status.certificate', 'Issued'),
    ),
  },
  MutatingWebhookConfiguration: WEBHOOKS,
  ValidatingWebhookConfiguration: WEBHOOKS,
  ValidatingAdmissionPolicy: { Name, Validations: count('.spec.validations[*]'), ParamKind, Age },
  MutatingAdmissionPolicy: { Name, Mutations: count('.spec.mutations[*]'), ParamKind, Age },
  ValidatingAdmissionPolicyBinding: POLICY_BINDING,
  MutatingAdmissionPolicyBinding: POLICY_BINDING,
  FlowSchema: {
    Name,
    PriorityLevel: text('.spec.priorityLevelConfiguration.name'),
    MatchingPrecedence: number('.spec.matchingPrecedence'),
    DistinguisherMethod: text('.spec.distinguisherMethod.type', NONE),
    Age,
    MissingPL: text('.status.conditions[?(@.type=="Dangling")].status', '?'),
  },
  PriorityLevelConfiguration: {
    Name,
    Type: text('.spec.type'),
    NominalConcurrencyShares: text('.spec.limited.nominalConcurrencyShares', NONE),
    Queues: text(`${QUEUING}.queues`, NONE),
    HandSize: text(`${QUEUING}.handSize`, NONE),
    QueueLengthLimit: text(`${QUEUING}.queueLengthLimit`, NONE),
    Age,
  },
  DeviceClass: { Name, Age },
  ResourceClaimTemplate: { Name, Age },
  ResourceClaim: {
    Name,
    State: either(
      joined(
        ',',
        when('.metadata.deletionTimestamp', 'deleted'),
        when('.status.allocation', 'allocated'),
        when('.status.reservedFor[*]', 'reserved'),
      ),
      'pending',
    ),
    Age,
  },
  ResourceSlice: {
    Name,
    Node: text('.spec.nodeName'),
    Driver: text('.spec.driver'),
    Pool: text('.spec.pool.name'),
    Age,
  },
  NodeMetrics: { Name, cpu: text('.usage.cpu'), memory: text('.usage.memory'), Window: text('.window') },
  PodMetrics: {
    Name,
    cpu: text('.containers[*].usage.cpu'),
    memory: text('.containers[*].usage.memory'),
    Window: text('.window'),
  },
};
