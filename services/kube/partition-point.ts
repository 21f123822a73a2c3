/** The index of the first item that is not early, in a list whose early items all come first. */
export function partitionPoint<Item>(items: readonly Item[], isEarly: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isEarly(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
