import { isPartial, type Model, type Pod, podWith } from '../../kube/index.js';
import type { Sandbox } from '../sandbox.js';
import { claimOutOfRange, podOutOfRange, withDefaults } from './limit-ranges.js';

/** The pod with the requests and limits that its namespace fills in. */
export function defaultedPod({ state }: Sandbox, pod: Pod): Pod {
  const ranges = state.list('LimitRange', pod.namespace);
  const spec = ranges.length > 0 ? withDefaults(pod.spec, ranges) : pod.spec;
  return spec === pod.spec ? pod : podWith(pod, { spec });
}

/** Why a limit range, a quota or the end of its namespace would keep the object from being created now. */
export function refusalToCreate({ state, quotas }: Sandbox, model: Model): string | undefined {
  const { namespace } = model;
  if (namespace === undefined || (model.kind === 'Pod' && isPartial(model))) return undefined;
  if (state.get('Namespace', undefined, namespace)?.deletionDueMs !== undefined)
    return `namespace ${namespace} is being terminated`;
  const ranges = state.list('LimitRange', namespace);
  if (model.kind === 'PersistentVolumeClaim') return claimOutOfRange(model, ranges) ?? quotas.refusalOf(state, model);
  if (model.kind !== 'Pod') return quotas.refusalOf(state, model);
  const spec = withDefaults(model.spec, ranges);
  return podOutOfRange(spec, ranges) ?? quotas.refusalOf(state, spec === model.spec ? model : { ...model, spec });
}
