import { type Gatekeeper, type GatekeeperKind, gatekeeperOf } from './admission-models.js';
import type { BuiltInKind } from './built-in-kinds.js';
import { type Controller, type ControllerKind, controllerModelOf, isControllerKind } from './controller.js';
import { eventOf, type KubeEvent } from './event.js';
import { kindOf } from './kinds.js';
import type { Manifest } from './manifest.js';
import { type Node, nodeOf } from './node.js';
import { type KindDefinition, kindDefinitionOf, type OtherObject, otherObjectOf } from './other-object.js';
import { type Pod, podOf } from './pod.js';
import { type LimitRange, limitRangeOf, type Quota, quotaOf } from './quota-models.js';
import type { Position, Recorded } from './recorded.js';
import {
  type Claim,
  type CsiNode,
  claimOf,
  csiNodeOf,
  type StorageClass,
  storageClassOf,
  type Volume,
  volumeOf,
} from './storage-models.js';
import {
  type Autoscaler,
  autoscalerOf,
  type Budget,
  budgetOf,
  type Namespace,
  namespaceOf,
  type PriorityClass,
  priorityClassOf,
} from './supporting-models.js';
import {
  type Ingress,
  ingressOf,
  type NetworkPolicy,
  networkPolicyOf,
  type Service,
  serviceOf,
} from './traffic-models.js';
import { type Usage, usageOf } from './usage.js';

/** Exists, under the node's name, from a "fell silent" note until "heard again". */
export interface NodeSilence extends Recorded<'NodeSilence'> {
  readonly lastHeardMs: number;
}

export interface ModelsByKind extends Record<ControllerKind, Controller>, Record<GatekeeperKind, Gatekeeper> {
  Pod: Pod;
  Node: Node;
  NodeSilence: NodeSilence;
  Event: KubeEvent;
  Namespace: Namespace;
  Service: Service;
  Ingress: Ingress;
  NetworkPolicy: NetworkPolicy;
  PodDisruptionBudget: Budget;
  PersistentVolume: Volume;
  PersistentVolumeClaim: Claim;
  StorageClass: StorageClass;
  CSINode: CsiNode;
  ResourceQuota: Quota;
  LimitRange: LimitRange;
  PriorityClass: PriorityClass;
  HorizontalPodAutoscaler: Autoscaler;
  CustomResourceDefinition: KindDefinition;
  NodeMetrics: Usage<'NodeMetrics'>;
  PodMetrics: Usage<'PodMetrics'>;
}

export type ModelKind = keyof ModelsByKind;

/** The kinds without a model of their own. It is narrower than `string`, so that a test of `kind` narrows a model. */
export type OtherKind = Exclude<BuiltInKind, ModelKind> | `${string}.${string}`;

/** One version of an object, cut down to what reasoning needs. Plain JSON, and never mutated. */
export type Model = ModelsByKind[ModelKind] | OtherObject<OtherKind>;

export type ModelOf<Kind extends string> = string extends Kind
  ? Model
  : Kind extends ModelKind
    ? ModelsByKind[Kind]
    : OtherObject<OtherKind>;

/** Never throws: a field of the wrong type counts as absent. */
export function modelOf(manifest: Manifest, position: Position): Model {
  const kind = kindOf(manifest);
  switch (kind) {
    case 'Pod':
      return podOf(manifest, position);
    case 'Node':
      return nodeOf(manifest, position);
    case 'Event':
      return eventOf(manifest, position);
    case 'NodeMetrics':
    case 'PodMetrics':
      return usageOf(kind, manifest, position) as Model;
    case 'Namespace':
      return namespaceOf(manifest, position);
    case 'Service':
      return serviceOf(manifest, position);
    case 'Ingress':
      return ingressOf(manifest, position);
    case 'NetworkPolicy':
      return networkPolicyOf(manifest, position);
    case 'MutatingWebhookConfiguration':
    case 'ValidatingWebhookConfiguration':
    case 'ValidatingAdmissionPolicyBinding':
      return gatekeeperOf(kind, manifest, position);
    case 'PodDisruptionBudget':
      return budgetOf(manifest, position);
    case 'PersistentVolume':
      return volumeOf(manifest, position);
    case 'PersistentVolumeClaim':
      return claimOf(manifest, position);
    case 'StorageClass':
      return storageClassOf(manifest, position);
    case 'CSINode':
      return csiNodeOf(manifest, position);
    case 'ResourceQuota':
      return quotaOf(manifest, position);
    case 'LimitRange':
      return limitRangeOf(manifest, position);
    case 'PriorityClass':
      return priorityClassOf(manifest, position);
    case 'HorizontalPodAutoscaler':
      return autoscalerOf(manifest, position);
    case 'CustomResourceDefinition':
      return kindDefinitionOf(manifest, position);
    default:
      return isControllerKind(kind)
        ? controllerModelOf(kind, manifest, position)
        : otherObjectOf(kind as OtherKind, manifest, position);
  }
}

export function isController(model: Model): model is Controller {
  return isControllerKind(model.kind);
}
