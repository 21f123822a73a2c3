import { kindInfo, kindOf, type Manifest, REDACTED } from '../../kube/index.js';
import {
  namesCredential,
  setsCredentialInYaml,
  withoutAssignments,
  withoutCredentials,
  withoutQuotedLiterals,
} from './credentials.js';
import { type Editable, editable } from './normalise.js';
import { placesPrinted } from './printed-fields.js';

const MOST_ANNOTATION_BYTES = 256;
/** A manifest, a part of one, a JSON patch, or the digest that Reloader leaves. */
const EMBEDDED_MANIFEST = /\b(?:apiVersion|kind|spec|env|args|command|data|stringData|op|hash)\\?["']?\s?:/;
/** A copy of the object, or a digest of a spec, a Secret or a ConfigMap, which would confirm a guess at its values. */
const REVEALING_KEY =
  /last-applied|checksum|(?:config|secret)s?(?:map)?[-_./]?(?:hash|sha|digest)|(?<!(?:commit|git|template)[-_./]?)(?:hash|md5)$/i;
const CONDITION_FIELDS: ReadonlySet<string> = new Set(['type', 'status', 'reason', 'message', 'severity']);
const SECRET_METADATA: readonly string[] = [
  'name',
  'namespace',
  'uid',
  'resourceVersion',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'labels',
  'ownerReferences',
  'finalizers',
];

type Rewrite = (text: string, key: string | number, holder: object) => string;

function rewriteItem(holder: Editable, key: string | number, item: unknown, rewrite: Rewrite): void {
  if (typeof item === 'object') rewriteTexts(item, rewrite);
  else if (typeof item === 'string') {
    const text = rewrite(item, key, holder);
    if (text !== item) holder[key] = text;
  }
}

/** Rewrites every string beneath a mapping or a list. It sees all that is recorded, and `for in` is slow on a list. */
function rewriteTexts(value: unknown, rewrite: Rewrite): void {
  if (typeof value !== 'object' || !value) return;
  const holder = value as Editable;
  if (Array.isArray(value)) for (let at = 0; at < value.length; at++) rewriteItem(holder, at, value[at], rewrite);
  else for (const key in holder) rewriteItem(holder, key, holder[key], rewrite);
}

/** Every value beneath these fields. The keys stay. */
function hide(value: unknown, ...fields: string[]): void {
  if (typeof value !== 'object' || !value) return;
  const holder = value as Editable;
  for (const field of fields) {
    const item = holder[field];
    if (typeof item === 'object') for (const key in item) hide(item, key);
    else if (item !== undefined) holder[field] = REDACTED;
  }
}

function eachOf(items: unknown, edit: (item: Editable) => void): void {
  if (!Array.isArray(items)) return;
  for (const item of items) if (typeof item === 'object' && item) edit(item);
}

function redactValue(named: Editable): void {
  if (named.value !== undefined) named.value = REDACTED;
}

/** A probe or a lifecycle hook. */
function redactHandler(value: unknown): void {
  const handler = editable(value);
  if (!handler) return;
  const exec = editable(handler.exec);
  if (exec?.command !== undefined) exec.command = [REDACTED];
  eachOf(editable(handler.httpGet)?.httpHeaders, redactValue);
}

function redactContainer(container: Editable): void {
  if (container.command !== undefined) container.command = [REDACTED];
  if (container.args !== undefined) container.args = [REDACTED];
  eachOf(container.env, redactValue);
  redactHandler(container.livenessProbe);
  redactHandler(container.readinessProbe);
  redactHandler(container.startupProbe);
  const lifecycle = editable(container.lifecycle);
  redactHandler(lifecycle?.postStart);
  redactHandler(lifecycle?.preStop);
}

function redactVolume(value: unknown): void {
  const volume = editable(value);
  if (!volume) return;
  hide(volume.csi, 'volumeAttributes');
  hide(volume.flexVolume, 'options');
  redactTemplate(editable(volume.ephemeral)?.volumeClaimTemplate);
  rewriteTexts(volume.mountOptions, (option) => option.replace(/=.*/s, `=${REDACTED}`));
}

function mayHoldCredentials(key: string, value: unknown): boolean {
  if (typeof value !== 'string') return typeof value === 'object' && value !== null;
  if (REVEALING_KEY.test(key) || EMBEDDED_MANIFEST.test(value)) return true;
  if (namesCredential(key) && value !== 'true' && value !== 'false') return true;
  // No character takes more than three bytes for each of its code units.
  const isLong = value.length * 3 > MOST_ANNOTATION_BYTES && Buffer.byteLength(value) > MOST_ANNOTATION_BYTES;
  return isLong || setsCredentialInYaml(value);
}

function redactAnnotations(object: Editable): void {
  const annotations = editable(editable(object.metadata)?.annotations);
  for (const key in annotations) if (mayHoldCredentials(key, annotations[key])) annotations[key] = REDACTED;
  rewriteTexts(annotations, withoutAssignments);
}

/** An object, or a template of one. */
function redactTemplate(value: unknown): void {
  const object = editable(value);
  if (!object) return;
  redactAnnotations(object);
  const spec = editable(object.spec);
  if (!spec) return;
  eachOf(spec.containers, redactContainer);
  eachOf(spec.initContainers, redactContainer);
  eachOf(spec.ephemeralContainers, redactContainer);
  eachOf(spec.volumes, redactVolume);
  eachOf(spec.volumeClaimTemplates, redactTemplate);
  redactTemplate(spec.template);
  redactTemplate(spec.jobTemplate);
}

/** Whatever a device's driver is told. */
function redactOpaque(value: unknown): void {
  if (typeof value !== 'object' || !value) return;
  hide((value as Editable).opaque, 'parameters');
  for (const item of Object.values(value)) redactOpaque(item);
}

function redactSecret(secret: Editable): void {
  const metadata = editable(secret.metadata) ?? {};
  for (const key in secret) if (!['apiVersion', 'kind', 'metadata'].includes(key)) delete secret[key];
  for (const key in metadata) if (!SECRET_METADATA.includes(key)) delete metadata[key];
}

/** Where literals hide in a built-in kind, besides its annotations, its messages and its templates of pods. */
const HIDING_PLACES: Readonly<Record<string, (object: Editable) => void>> = {
  Secret: redactSecret,
  ConfigMap: (map) => hide(map, 'data', 'binaryData'),
  PodTemplate: ({ template }) => redactTemplate(template),
  ControllerRevision: (revision) => hide(revision, 'data'),
  PersistentVolume: ({ spec }) => redactVolume(spec),
  StorageClass: (storageClass) => {
    hide(storageClass, 'parameters');
    redactVolume(storageClass);
  },
  VolumeAttributesClass: (attributes) => hide(attributes, 'parameters'),
  VolumeAttachment: ({ spec, status }) => {
    redactVolume(editable(editable(spec)?.source)?.inlineVolumeSpec);
    hide(status, 'attachmentMetadata');
  },
  MutatingAdmissionPolicy: ({ spec }) => hide(spec, 'mutations'),
  DeviceClass: redactOpaque,
  ResourceClaim: redactOpaque,
  ResourceClaimTemplate: redactOpaque,
};

/** Every entry of a list named `conditions`, at any depth: a Gateway's routes have one for each parent. */
function conditionsIn(value: unknown): unknown[] {
  if (typeof value !== 'object' || !value) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    key === 'conditions' && Array.isArray(item) ? item : conditionsIn(item),
  );
}

/** Nothing tells where such a kind keeps credentials, so only the strings that are meant for reading stay. */
function redactUnknown(object: Manifest, printerPaths: readonly string[]): void {
  const printed = new Map<object, Set<string>>();
  for (const [holder, key] of printerPaths.flatMap((path) => placesPrinted(object, path)))
    printed.set(holder, (printed.get(holder) ?? new Set<string>()).add(key));
  const conditions = new Set(conditionsIn(object.status));
  const isReadable = (key: string, holder: object): boolean =>
    printed.get(holder)?.has(key) || (conditions.has(holder) && (CONDITION_FIELDS.has(key) || key.endsWith('Time')));
  for (const key of Object.keys(object)) {
    if (key === 'apiVersion' || key === 'kind' || key === 'metadata') continue;
    rewriteItem(object, key, object[key], (text, field, holder) =>
      isReadable(String(field), holder) ? withoutQuotedLiterals(text) : REDACTED,
    );
  }
}

function cleaned(text: string, key: string | number): string {
  return withoutCredentials(key === 'message' ? withoutQuotedLiterals(text) : text);
}

/**
 * Blanks, in place, the literals where credentials stray. Names stay, so a reader sees that there was a value.
 * `printerPaths` are the columns of a custom resource's definition.
 */
export function redact(object: Manifest, printerPaths: readonly string[] = []): void {
  const kind = kindOf(object);
  if (kindInfo(kind)) {
    redactTemplate(object);
    HIDING_PLACES[kind]?.(object);
  } else {
    redactAnnotations(object);
    redactUnknown(object, printerPaths);
  }
  // An object's name may be any text in some kinds, and must go on identifying it.
  const { name } = object.metadata;
  rewriteTexts(object, cleaned);
  object.metadata.name = name;
}
