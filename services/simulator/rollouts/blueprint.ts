import {
  type ClusterState,
  type Controller,
  isReady,
  type Labels,
  type Pod,
  type PodTemplate,
  type Resources,
} from '../../kube/index.js';
import { withPriority } from '../manifests/pod.js';
import { pinnedNodeOf } from '../placement.js';
import { footprintOf, isFaulty } from '../pod-life.js';

/** What a controller makes its pods from, and what is known of how they will fare. */
export interface Blueprint extends PodTemplate {
  readonly annotations?: Labels;
  readonly footprint?: Resources;
  /** Why its pods will not become ready. */
  readonly fault?: string;
  /** Why its pods will not be admitted. */
  readonly refusal?: string;
  /** It comes from a manifest, so no pod that exists shows it better. */
  readonly isApplied?: true;
}

/** A pod is a better guide than its template, because admission adds sidecars, tolerations and a priority. */
export function blueprintOf(
  state: ClusterState,
  controller: Pick<Controller, 'template'> | undefined,
  pods: readonly Pod[],
): Blueprint | undefined {
  const template: Blueprint | undefined = controller?.template;
  if (template?.isApplied) return template;
  const model = pods.find(isReady) ?? pods.find(isFaulty) ?? pods[0];
  if (!model) return template && { ...template, spec: withPriority(state, template.spec) };
  return {
    labels: model.labels,
    annotations: model.annotations,
    spec: model.spec,
    nodeName: pinnedNodeOf(state, model),
    footprint: footprintOf(state, model),
    fault: isFaulty(model) ? `the containers of ${model.name}, of the same template, are not ready` : undefined,
  };
}
