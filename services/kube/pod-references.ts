import { type Fields, fieldsOf, itemsOf, textOf } from './manifest.js';

/** An object that a pod's spec names, other than a claim. */
export interface PodReference {
  readonly kind: 'ConfigMap' | 'Secret' | 'ServiceAccount' | 'PriorityClass' | 'RuntimeClass';
  readonly name: string;
  /** When it is needed: to admit the pod, to pull its images, to mount its volumes, or to fill in its environment. */
  readonly use: 'admission' | 'pull' | 'mount' | 'env';
  /** The one key that is read. Without it, all are. */
  readonly key?: string;
  readonly optional?: true;
}

/** The API server adds this volume to every pod. */
const TOKEN_VOLUME_PREFIX = 'kube-api-access-';

export function podReferencesOf(spec: Fields, containers: readonly Fields[]): PodReference[] {
  const found: PodReference[] = [];
  const add = (kind: PodReference['kind'], use: PodReference['use'], source: unknown): void => {
    if (source === undefined) return;
    const fields = typeof source === 'string' ? { name: source } : fieldsOf(source);
    const name = textOf(fields.name ?? fields.secretName);
    if (name) found.push({ kind, name, use, key: textOf(fields.key), optional: fields.optional === true || undefined });
  };
  add('ServiceAccount', 'admission', spec.serviceAccountName);
  add('PriorityClass', 'admission', spec.priorityClassName);
  add('RuntimeClass', 'admission', spec.runtimeClassName);
  for (const { name } of itemsOf(spec.imagePullSecrets)) add('Secret', 'pull', { name, optional: true });
  for (const volume of itemsOf(spec.volumes)) {
    if (textOf(volume.name)?.startsWith(TOKEN_VOLUME_PREFIX)) continue;
    for (const source of [volume, ...itemsOf(fieldsOf(volume.projected).sources)]) {
      add('ConfigMap', 'mount', source.configMap);
      add('Secret', 'mount', source.secret);
    }
  }
  for (const { env, envFrom } of containers) {
    for (const { configMapRef, secretRef } of itemsOf(envFrom)) {
      add('ConfigMap', 'env', configMapRef);
      add('Secret', 'env', secretRef);
    }
    for (const { valueFrom } of itemsOf(env)) {
      add('ConfigMap', 'env', fieldsOf(valueFrom).configMapKeyRef);
      add('Secret', 'env', fieldsOf(valueFrom).secretKeyRef);
    }
  }
  return found;
}
