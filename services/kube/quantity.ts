import { fieldsOf } from './manifest.js';

/** Amounts by resource name: `cpu` in millicores, everything else in whole units (bytes, pods, devices). */
export type ResourceList = Readonly<Record<string, number>>;

export interface Resources {
  readonly cpuMillis: number;
  readonly memoryBytes: number;
}

const QUANTITY = /^([+-]?)(\d{0,40})(?:\.(\d{0,40}))?(?:([KMGTPE]i)|([numkMGTPE])|[eE]([+-]?\d{1,2}))?$/;
const DECIMAL_EXPONENTS: Readonly<Record<string, number>> = {
  n: -9,
  u: -6,
  m: -3,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
};
const REMEMBERED_SPELLINGS = 4096;

function parseScaled(text: string, scaleExponent: number): number | undefined {
  const [, sign, whole = '', fraction = '', binary, decimal, exponent] = QUANTITY.exec(text.trim()) ?? [];
  if (whole + fraction === '') return undefined;
  const power = scaleExponent - fraction.length + (decimal ? (DECIMAL_EXPONENTS[decimal] ?? 0) : Number(exponent ?? 0));
  // Exact arithmetic: in floating point 1.1 cores would round up to 1101m.
  const digits = BigInt(whole + fraction) << BigInt(binary ? 10 * ('KMGTPE'.indexOf(binary.charAt(0)) + 1) : 0);
  const scale = 10n ** BigInt(Math.abs(power));
  const amount = Math.min(Number(power >= 0 ? digits * scale : (digits + scale - 1n) / scale), Number.MAX_SAFE_INTEGER);
  return sign === '-' ? 0 - amount : amount;
}

function parser(scaleExponent: number): (quantity: unknown) => number | undefined {
  let remembered = new Map<string | number, number | undefined>();
  return (quantity) => {
    if (typeof quantity !== 'string' && typeof quantity !== 'number') return undefined;
    let amount = remembered.get(quantity);
    if (amount === undefined) {
      if (remembered.size >= REMEMBERED_SPELLINGS) remembered = new Map();
      amount = parseScaled(String(quantity), scaleExponent);
      remembered.set(quantity, amount);
    }
    return amount;
  };
}

/** `1.5Gi` in bytes, rounded up as Kubernetes does. Undefined for anything that is no quantity. */
export const parseQuantity: (quantity: unknown) => number | undefined = parser(0);

/** `0.25` or `250m` in thousandths, rounded up. */
export const parseMillis: (quantity: unknown) => number | undefined = parser(3);

/** A quota names it with a prefix too. */
export function isCpu(resource: string): boolean {
  return resource === 'cpu' || resource === 'requests.cpu' || resource === 'limits.cpu';
}

export function resourceListOf(quantities: unknown): ResourceList {
  const fields = fieldsOf(quantities);
  const list: Record<string, number> = {};
  for (const name in fields) {
    const amount = isCpu(name) ? parseMillis(fields[name]) : parseQuantity(fields[name]);
    if (amount !== undefined && !(name in list)) list[name] = Math.max(amount, 0);
  }
  return list;
}

export function resourcesOf(list: ResourceList): Resources {
  return { cpuMillis: list.cpu ?? 0, memoryBytes: list.memory ?? 0 };
}

export function addResources(a: ResourceList, b: ResourceList): ResourceList {
  const sum = { ...a };
  for (const name in b) sum[name] = (sum[name] ?? 0) + (b[name] ?? 0);
  return sum;
}

export function maxResources(a: ResourceList, b: ResourceList): ResourceList {
  const larger = { ...a };
  for (const name in b) larger[name] = Math.max(larger[name] ?? 0, b[name] ?? 0);
  return larger;
}
