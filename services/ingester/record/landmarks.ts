import type { Ref } from '../../kube/index.js';

/** A cluster has no id, but these are made with it and never again. The second serves where the first is forbidden. */
export const LANDMARKS: readonly Ref[] = [
  { kind: 'Namespace', name: 'kube-system' },
  { kind: 'Service', namespace: 'default', name: 'kubernetes' },
];
