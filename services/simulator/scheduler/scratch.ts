/**
 * Working memory for scoring. Tens of thousands of cycles, each with a dozen new arrays as long as the list of nodes,
 * would spend more time on garbage than on arithmetic.
 */
const buffers: Float64Array[] = [];
let used = 0;

/** Zeroes, valid until the next `recycleScratch`. */
export function scratch(length: number): Float64Array {
  let buffer = buffers[used];
  if (!buffer || buffer.length < length) buffer = new Float64Array(length);
  buffers[used++] = buffer;
  return buffer.subarray(0, length).fill(0);
}

export function recycleScratch(): void {
  used = 0;
}
