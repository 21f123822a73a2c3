import { DAY_MS, isoOf, listOf, qualifiedName, type Ref, uniqueRefs } from '../../kube/index.js';

/** `shop/a, shop/b and 3 more`. */
export function namesOf(refs: Iterable<Ref>, most?: number): string {
  return listOf(uniqueRefs(refs).map(qualifiedName), most);
}

/** Spells the times of a document about this stretch: without the date if it lies within one day. */
export function clockFor(fromMs: number, toMs: number): (timeMs: number) => string {
  return (timeMs) => {
    const stamp = isoOf(timeMs);
    const days = new Set([fromMs, timeMs, toMs].map((each) => Math.floor(each / DAY_MS)));
    return days.size === 1 ? stamp.slice(11, 19) : stamp.slice(0, 19).replace('T', ' ');
  };
}
