/**
 * A list of numbers in few bytes. A whole number takes seven bits to a byte, lowest first, and so one byte from -63 to 63.
 * Any other follows a zero byte, as a double.
 */
const MORE = 0x80;
const DOUBLE_BYTES = 8;
const LARGEST_PACKED = 2 ** 51;

export function packNumbers(numbers: readonly number[]): Buffer {
  const bytes = Buffer.allocUnsafe(numbers.length * (1 + DOUBLE_BYTES));
  let length = 0;
  for (const number of numbers) {
    if (Number.isInteger(number) && Math.abs(number) < LARGEST_PACKED) {
      let code = number < 0 ? -2 * number : 2 * number + 1;
      for (; code >= MORE; code = Math.floor(code / MORE)) bytes[length++] = MORE + (code % MORE);
      bytes[length++] = code;
    } else {
      bytes[length++] = 0;
      length = bytes.writeDoubleLE(number, length);
    }
  }
  return bytes.subarray(0, length);
}

export function unpackNumbers(bytes: Buffer): number[] {
  const numbers: number[] = [];
  for (let at = 0; at < bytes.length; ) {
    let code = 0;
    for (let weight = 1, byte = MORE; byte >= MORE; weight *= MORE) {
      byte = bytes[at++] ?? 0;
      code += (byte % MORE) * weight;
    }
    if (code > 0) numbers.push(code % 2 === 1 ? (code - 1) / 2 : -code / 2);
    else {
      numbers.push(bytes.readDoubleLE(at));
      at += DOUBLE_BYTES;
    }
  }
  return numbers;
}

/** Each as its distance from the one before, which for ids that were given out together is small. */
export function stepsBetween(ids: Iterable<number>): number[] {
  const steps: number[] = [];
  let last = 0;
  for (const id of ids) {
    steps.push(id - last);
    last = id;
  }
  return steps;
}

export function idsAfterSteps(steps: readonly number[]): number[] {
  let id = 0;
  return steps.map((step) => {
    id += step;
    return id;
  });
}
