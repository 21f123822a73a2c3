import { kindOf } from './kinds.js';
import {
  type Fields,
  fieldsOf,
  itemsOf,
  type Manifest,
  textMapOf,
  textOf,
  textsOf,
  timeMsOf,
  unlessEmpty,
} from './manifest.js';
import type { Ref } from './ref.js';
import type { Labels } from './selector.js';

/** A place in one cluster's log, and the clock there. */
export interface Position {
  readonly sequence: number;
  readonly timeMs: number;
}

/** What every model has. Its position is that of the record which it was made from. */
export interface Recorded<Kind extends string> extends Ref<Kind>, Position {
  readonly uid: string;
  readonly createdAtMs?: number;
}

/** The controller of an object, in the object's namespace. */
export interface Owner {
  readonly kind: string;
  readonly name: string;
  readonly uid?: string;
}

export interface Metadata {
  readonly labels: Labels;
  /** Only those that the twin reads: see `READ_ANNOTATIONS`. */
  readonly annotations?: Labels;
  readonly owner?: Owner;
  /** `deletionTimestamp`: when the grace period ends, not when deletion was asked for. */
  readonly deletionDueMs?: number;
  readonly finalizers?: readonly string[];
}

/** Set by an importer on an object known only from a table, such as a pod in `kubectl describe nodes`. */
export const PARTIAL_ANNOTATION = 'cluster-twin/partial';
/** Its value on a pod from `kubectl describe pod`, which shows the status but no affinity. */
export const DESCRIBED_POD = 'kubectl describe pod';
/** Set by the ingester on PodMetrics, which name a pod but not which pod of that name. */
export const POD_UID_ANNOTATION = 'cluster-twin/pod-uid';

const READ_ANNOTATIONS =
  /^(cluster-twin\/|descheduler\.alpha\.kubernetes\.io\/|karpenter\.sh\/do-not-|cluster-autoscaler\.kubernetes\.io\/|controller\.kubernetes\.io\/pod-deletion-cost$|kubernetes\.io\/(config\.(mirror|source)|change-cause)$|deployment\.kubernetes\.io\/revision$|batch\.kubernetes\.io\/job-index-failure-count$|volume\.kubernetes\.io\/selected-node$|argocd\.argoproj\.io\/tracking-id$|openshift\.io\/deployment-config\.name$|pv\.kubernetes\.io\/bind-completed$)/;

function annotationsOf(all: Fields): Labels | undefined {
  let kept: Record<string, string> | undefined;
  for (const key in all) {
    if (!READ_ANNOTATIONS.test(key) || typeof all[key] === 'object') continue;
    kept ??= {};
    kept[key] = String(all[key]);
  }
  return kept;
}

function ownerOf(references: unknown): Owner | undefined {
  const controller = itemsOf(references).find((reference) => reference.controller === true);
  const kind = controller && kindOf(controller);
  const name = textOf(controller?.name);
  // A mirror pod names its node as its controller, but nothing manages it from there.
  return kind && name && kind !== 'Node' ? { kind, name, uid: textOf(controller?.uid) } : undefined;
}

export const UUID: RegExp = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** A dump may lack uids: the name then stands in. */
export function uidOf(manifest: Manifest): string {
  const { metadata } = manifest;
  return textOf(metadata.uid) ?? `${kindOf(manifest)}/${textOf(metadata.namespace) ?? ''}/${metadata.name}`;
}

export function refOfManifest(manifest: Manifest): Ref {
  return { kind: kindOf(manifest), namespace: textOf(manifest.metadata.namespace), name: manifest.metadata.name };
}

export function recordedOf<Kind extends string>(kind: Kind, manifest: Manifest, position: Position): Recorded<Kind> {
  const { metadata } = manifest;
  return {
    kind,
    namespace: textOf(metadata.namespace),
    name: metadata.name,
    uid: uidOf(manifest),
    sequence: position.sequence,
    timeMs: position.timeMs,
    createdAtMs: timeMsOf(metadata.creationTimestamp),
  };
}

/** Joins the parts that all models share with those of one kind. */
export function modelWith<Kind extends string, const Own extends object>(
  kind: Kind,
  manifest: Manifest,
  position: Position,
  own: Own,
): Recorded<Kind> & Metadata & Own {
  const { metadata } = manifest;
  // One literal: V8 turns an object that grows this much by assignment into a slow dictionary.
  return {
    kind,
    namespace: textOf(metadata.namespace),
    name: metadata.name,
    uid: uidOf(manifest),
    sequence: position.sequence,
    timeMs: position.timeMs,
    createdAtMs: timeMsOf(metadata.creationTimestamp),
    labels: textMapOf(metadata.labels),
    annotations: annotationsOf(fieldsOf(metadata.annotations)),
    owner: ownerOf(metadata.ownerReferences),
    deletionDueMs: timeMsOf(metadata.deletionTimestamp),
    finalizers: unlessEmpty(textsOf(metadata.finalizers)),
    ...own,
  };
}
