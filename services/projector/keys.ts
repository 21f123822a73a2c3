import { hash } from 'node:crypto';
import type { Ref } from '../kube/index.js';

/** 64 bits: wide enough to stand for its text without a check. */
export function wideKey(text: string): bigint {
  return hash('sha256', text, 'buffer').readBigInt64LE();
}

/** FNV-1a, 32 bits. It only narrows a search: the text is compared as well. */
export function narrowKey(text: string): number {
  let key = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) key = Math.imul(key ^ text.charCodeAt(index), 0x01000193);
  return key >>> 0;
}

const KEYS_PER_NAME = 2 ** 15;

/** The name fills the high bits, so that one index finds a name alone and a name with its kind and namespace. */
export function nameKey({ kind, namespace, name }: Ref): number {
  return narrowKey(name) * KEYS_PER_NAME + (narrowKey(`${kind}/${namespace ?? ''}`) % KEYS_PER_NAME);
}

export function nameKeyRange(name: string): [lowest: number, highest: number] {
  const lowest = narrowKey(name) * KEYS_PER_NAME;
  return [lowest, lowest + KEYS_PER_NAME - 1];
}
