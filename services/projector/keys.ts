import { hash } from 'node:crypto';
import { UUID } from '../kube/index.js';

/** 64 bits: wide enough to stand for its text without a check. */
export function wideKey(text: string): bigint {
  return BigInt.asIntN(64, BigInt(`0x${hash('sha256', text).slice(0, 16)}`));
}

/** FNV-1a, 32 bits. It only narrows a search: the text is compared as well. */
export function narrowKey(text: string): number {
  let key = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) key = Math.imul(key ^ text.charCodeAt(index), 0x01000193);
  return key;
}

/** Three bytes are enough, beside an object's collection. */
export function nameKey(name: string): number {
  return narrowKey(name) >> 8;
}

/** A UUID as its 16 bytes, anything else as it is. */
export function packUid(uid: string): Buffer | string {
  return UUID.test(uid) ? Buffer.from(uid.replaceAll('-', ''), 'hex') : uid;
}

/** SQL that undoes `packUid` on a row of `objects`. */
export const UID = `iif(typeof(packed_uid) = 'text', packed_uid, lower(concat_ws('-',
  hex(substr(packed_uid, 1, 4)), hex(substr(packed_uid, 5, 2)), hex(substr(packed_uid, 7, 2)),
  hex(substr(packed_uid, 9, 2)), hex(substr(packed_uid, 11)))))`;
