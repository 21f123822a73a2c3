// Upstream: pkg/quota/v1/evaluator/core, and `CheckRequest` in k8s.io/apiserver/pkg/admission/plugin/resourcequota.
import {
  type Claim,
  type ClusterState,
  crossesNamespaces,
  isFinished,
  kindInfo,
  kindNamed,
  type Model,
  type ModelKind,
  matches,
  type Pod,
  type PodSpec,
  type Quota,
  qosClassOf,
  type Requirement,
  type ResourceList,
  scopes,
} from '../../kube/index.js';
import { affinityTermsOf } from '../scheduler/pod-index.js';
import { effectiveLimits, formatAmount } from './amounts.js';

type Usage = Record<string, number>;

/** A quota on one of these makes every container state it. */
const MUST_BE_STATED = /^(?:(requests|limits)\.)?(cpu|memory)$/;

/** A pod that is stuck terminating is let off after a second grace period. */
function holdsResources(pod: Pod, nowMs: number): boolean {
  return !isFinished(pod) && nowMs <= (pod.deletionDueMs ?? nowMs) + (pod.deletionGraceSeconds ?? 0) * 1000;
}

function resourcesHeldBy(spec: PodSpec): Usage {
  const usage: Usage = { pods: 1 };
  for (const [name, amount] of Object.entries(spec.requests)) {
    usage[`requests.${name}`] = amount;
    if (!name.includes('/')) usage[name] = amount;
  }
  for (const [name, amount] of Object.entries(effectiveLimits(spec)))
    if (!name.includes('/')) usage[`limits.${name}`] = amount;
  return usage;
}

function storageHeldBy({ className, requestedBytes = 0 }: Claim): Usage {
  const ofClass = `${className}.storageclass.storage.k8s.io/`;
  return {
    'requests.storage': requestedBytes,
    [`${ofClass}requests.storage`]: requestedBytes,
    [`${ofClass}persistentvolumeclaims`]: 1,
  };
}

function usageOf(model: Model, nowMs: number): ResourceList {
  if (model.kind === 'Pod')
    return { 'count/pods': 1, ...(holdsResources(model, nowMs) && resourcesHeldBy(model.spec)) };
  const info = kindInfo(model.kind);
  if (!info) return {};
  const [, group] = info.apiVersion.split('/').reverse();
  const count = group ? { [`count/${info.plural}.${group}`]: 1 } : { [`count/${info.plural}`]: 1, [info.plural]: 1 };
  if (model.kind === 'PersistentVolumeClaim') return { ...count, ...storageHeldBy(model) };
  return model.kind === 'Service' && model.awaitsAddress ? { ...count, 'services.loadbalancers': 1 } : count;
}

function isInScope({ spec }: Pod, scope: Requirement): boolean {
  switch (scope.key) {
    case 'Terminating':
    case 'NotTerminating':
      return (spec.hasDeadline === true) === (scope.key === 'Terminating');
    case 'BestEffort':
    case 'NotBestEffort':
      return (qosClassOf(spec) === 'BestEffort') === (scope.key === 'BestEffort');
    case 'PriorityClass':
      return matches([scope], spec.priorityClassName ? { PriorityClass: spec.priorityClassName } : {});
    case 'CrossNamespacePodAffinity':
      return affinityTermsOf(spec).some(crossesNamespaces);
    default:
      return false;
  }
}

function governs(quota: Quota, model: Model): boolean {
  return quota.scopes?.every((scope) => model.kind === 'Pod' && isInScope(model, scope)) ?? true;
}

function unstatedIn({ containers, podRequests, podLimits }: PodSpec, { hard }: Quota): string[] {
  if (podRequests || podLimits) return [];
  return Object.keys(hard).flatMap((name) => {
    const [, part, resource] = MUST_BE_STATED.exec(name) ?? [];
    if (!resource) return [];
    const silent = containers.filter(({ requests, limits }) => !(resource in (part === 'limits' ? limits : requests)));
    return silent.length > 0 ? `${name} for: ${silent.map((container) => container.name).join(',')}` : [];
  });
}

/** What each quota of a changing cluster has used. A quota is added up when first asked about, and then kept current. */
export class QuotaLedger {
  private readonly accounts = new Map<string, Map<Quota, Usage>>();

  constructor(private readonly base: ClusterState) {}

  /** Follows one write. */
  note(before: Model | undefined, after: Model | undefined): void {
    for (const [quota, used] of this.accounts.get((after ?? before)?.namespace ?? '') ?? []) {
      if (before) this.add(used, quota, before, -1);
      if (after) this.add(used, quota, after, 1);
    }
  }

  /** Why the object may not be created, in the API server's words. */
  refusalOf(state: ClusterState, model: Model): string | undefined {
    for (const quota of model.namespace === undefined ? [] : state.list('ResourceQuota', model.namespace)) {
      if (!governs(quota, model)) continue;
      const unstated = model.kind === 'Pod' ? unstatedIn(model.spec, quota) : [];
      if (unstated.length > 0) return `failed quota: ${quota.name}: must specify ${unstated.join('; ')}`;
      const wanted = usageOf(model, state.position.timeMs);
      const used = this.usedOf(state, quota);
      const exceeded = Object.entries(quota.hard)
        .filter(([name, most]) => wanted[name] && wanted[name] + (used[name] ?? 0) > most)
        .map(([name]) => name);
      if (exceeded.length === 0) continue;
      const spelt = (amounts: ResourceList): string =>
        exceeded.map((name) => `${name}=${formatAmount(name, amounts[name] ?? 0)}`).join(',');
      return `exceeded quota: ${quota.name}, requested: ${spelt(wanted)}, used: ${spelt(used)}, limited: ${spelt(quota.hard)}`;
    }
    return undefined;
  }

  private usedOf(state: ClusterState, quota: Quota): Usage {
    const { namespace = '', name } = quota;
    const accounts = this.accounts.get(namespace) ?? new Map<Quota, Usage>();
    const known = accounts.get(quota);
    if (known) return known;
    const used = this.sum(state, quota);
    // The controller's own figure also counts the objects that were not recorded.
    const reported = this.base.get('ResourceQuota', namespace, name)?.used ?? {};
    const recorded = this.sum(this.base, quota);
    for (const [resource, amount] of Object.entries(reported))
      used[resource] = (used[resource] ?? 0) + Math.max(amount - (recorded[resource] ?? 0), 0);
    this.accounts.set(namespace, accounts.set(quota, used));
    return used;
  }

  private sum(state: ClusterState, quota: Quota): Usage {
    const counted = Object.keys(quota.hard).flatMap((name) => kindNamed(name.replace(/^count\/|\..*/g, '')) ?? []);
    const used: Usage = {};
    for (const kind of new Set(['Pod', 'PersistentVolumeClaim', ...counted]))
      for (const model of state.members(scopes.kind(kind as ModelKind, quota.namespace)))
        this.add(used, quota, model, 1);
    return used;
  }

  private add(used: Usage, quota: Quota, model: Model, sign: 1 | -1): void {
    if (!governs(quota, model)) return;
    const usage = usageOf(model, this.base.position.timeMs);
    for (const name in quota.hard) used[name] = (used[name] ?? 0) + sign * (usage[name] ?? 0);
  }
}
