import { type Fields, fieldsOf, itemsOf, type Manifest, numberOf, textOf, textsOf, unlessEmpty } from './manifest.js';
import { type NodeSelectorTerm, nodeTermsOf } from './placement-rules.js';
import { parseQuantity } from './quantity.js';
import { type Metadata, modelWith, type Position, type Recorded } from './recorded.js';
import { qualifiedName } from './ref.js';
import { type Selector, selectorOf } from './selector.js';

export interface Volume extends Recorded<'PersistentVolume'>, Metadata {
  readonly nodeTerms?: readonly NodeSelectorTerm[];
  /** On a node's own disk: `local` or `hostPath`. */
  readonly local?: true;
  readonly csiDriver?: string;
  readonly className?: string;
  readonly capacityBytes?: number;
  readonly accessModes?: readonly string[];
  readonly isBlock?: true;
  /** The claim that has it or that it is kept for, as `namespace/name`. */
  readonly claimedBy?: string;
}

export function volumeOf(manifest: Manifest, position: Position): Volume {
  const spec = fieldsOf(manifest.spec);
  const { namespace, name } = fieldsOf(spec.claimRef);
  return modelWith('PersistentVolume', manifest, position, {
    nodeTerms: nodeTermsOf(fieldsOf(spec.nodeAffinity).required),
    local: Boolean(spec.local ?? spec.hostPath) || undefined,
    csiDriver: textOf(fieldsOf(spec.csi).driver),
    className: textOf(spec.storageClassName),
    capacityBytes: parseQuantity(fieldsOf(spec.capacity).storage),
    accessModes: textsOf(spec.accessModes),
    isBlock: spec.volumeMode === 'Block' || undefined,
    claimedBy: typeof name === 'string' ? qualifiedName({ namespace: textOf(namespace), name }) : undefined,
  });
}

/** What a claim asks for. */
export interface ClaimTerms {
  readonly accessModes: readonly string[];
  /** Absent for the default class, and empty for none. */
  readonly className?: string;
  readonly requestedBytes?: number;
  readonly selector?: Selector;
  readonly isBlock?: true;
}

export interface Claim extends Recorded<'PersistentVolumeClaim'>, Metadata, ClaimTerms {
  readonly volumeName?: string;
  readonly phase?: string;
}

export function claimTermsOf(spec: Fields): ClaimTerms {
  return {
    accessModes: textsOf(spec.accessModes),
    className: typeof spec.storageClassName === 'string' ? spec.storageClassName : undefined,
    requestedBytes: parseQuantity(fieldsOf(fieldsOf(spec.resources).requests).storage),
    selector: selectorOf(spec.selector),
    isBlock: spec.volumeMode === 'Block' || undefined,
  };
}

export function claimOf(manifest: Manifest, position: Position): Claim {
  const spec = fieldsOf(manifest.spec);
  return modelWith('PersistentVolumeClaim', manifest, position, {
    ...claimTermsOf(spec),
    volumeName: textOf(spec.volumeName),
    phase: textOf(fieldsOf(manifest.status).phase),
  });
}

export interface StorageClass extends Recorded<'StorageClass'>, Metadata {
  /** Absent when its volumes are made by hand. */
  readonly provisioner?: string;
  /** `volumeBindingMode: WaitForFirstConsumer`. */
  readonly waitsForConsumer?: true;
  readonly allowedTopologies?: readonly NodeSelectorTerm[];
  readonly isDefault?: true;
}

const DEFAULT_CLASS_ANNOTATIONS: readonly string[] = [
  'storageclass.kubernetes.io/is-default-class',
  'storageclass.beta.kubernetes.io/is-default-class',
];

export function storageClassOf(manifest: Manifest, position: Position): StorageClass {
  const annotations = fieldsOf(manifest.metadata.annotations);
  const topologies = itemsOf(manifest.allowedTopologies).map(({ matchLabelExpressions }) => ({
    labels: itemsOf(matchLabelExpressions).map(({ key, values }) => ({
      key: textOf(key) ?? '',
      operator: 'In',
      values: textsOf(values),
    })),
    fields: [],
  }));
  return modelWith('StorageClass', manifest, position, {
    provisioner: manifest.provisioner === 'kubernetes.io/no-provisioner' ? undefined : textOf(manifest.provisioner),
    waitsForConsumer: manifest.volumeBindingMode === 'WaitForFirstConsumer' || undefined,
    allowedTopologies: unlessEmpty(topologies),
    isDefault: DEFAULT_CLASS_ANNOTATIONS.some((key) => String(annotations[key]) === 'true') || undefined,
  });
}

export interface CsiDriver {
  readonly name: string;
  /** The most volumes that it can attach to the node. */
  readonly volumeLimit?: number;
  /** The node labels to which it ties a volume. */
  readonly topologyKeys: readonly string[];
}

/** Named as its node is. */
export interface CsiNode extends Recorded<'CSINode'>, Metadata {
  readonly drivers: readonly CsiDriver[];
}

export function csiNodeOf(manifest: Manifest, position: Position): CsiNode {
  const drivers = itemsOf(fieldsOf(manifest.spec).drivers).map(({ name, allocatable, topologyKeys }) => ({
    name: textOf(name) ?? '',
    volumeLimit: numberOf(fieldsOf(allocatable).count),
    topologyKeys: textsOf(topologyKeys),
  }));
  return modelWith('CSINode', manifest, position, { drivers });
}
