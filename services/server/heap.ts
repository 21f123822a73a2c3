import { setFlagsFromString } from 'node:v8';

/** Left alone, V8 lets each thread's heap reach four times its live data before it collects. */
export function useFrugalHeaps(): void {
  setFlagsFromString('--heap-growing-percent=20');
}
