import { type Fields, fieldsOf, itemsOf, numberOf, textOf, textsOf, unlessEmpty } from './manifest.js';

/** One rule of a `podFailurePolicy`. It has either exit codes or conditions. */
export interface FailureRule {
  /** FailJob, FailIndex, Ignore or Count. */
  readonly action: string;
  readonly exitCodes?: { readonly operator: string; readonly values: readonly number[] };
  /** The types of the pod conditions that it matches when they are true. */
  readonly conditions?: readonly string[];
}

/** How many pods a Job runs, and how many failures it bears. */
export interface JobTerms {
  readonly parallelism: number;
  readonly completions?: number;
  readonly backoffLimit: number;
  readonly backoffLimitPerIndex?: number;
  readonly maxFailedIndexes?: number;
  readonly failureRules?: readonly FailureRule[];
  /** `podReplacementPolicy: Failed`: a terminating pod is not replaced until it has stopped. */
  readonly waitsForStop?: true;
  readonly failedPods: number;
  readonly failedIndexes: number;
}

const DEFAULT_BACKOFF_LIMIT = 6;
const NO_BACKOFF_LIMIT = 2 ** 31 - 1;

function failureRuleOf({ action, onExitCodes, onPodConditions }: Fields): FailureRule {
  const { operator, values } = fieldsOf(onExitCodes);
  const wanted = itemsOf(onPodConditions).filter(({ status = 'True' }) => status === 'True');
  return {
    action: textOf(action) ?? '',
    exitCodes: Array.isArray(values) ? { operator: textOf(operator) ?? 'In', values: values.map(Number) } : undefined,
    conditions: unlessEmpty(wanted.map(({ type }) => textOf(type) ?? '')),
  };
}

/** `1,3-5` is four. */
function countIndexes(ranges: string | undefined): number {
  return (ranges?.split(',') ?? []).reduce((count, range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return count + (last - first + 1 || 0);
  }, 0);
}

/** Upstream: `SetDefaults_Job`, pkg/apis/batch/v1/defaults.go. */
export function jobTermsOf(spec: Fields, status: Fields): JobTerms {
  const backoffLimitPerIndex = numberOf(spec.backoffLimitPerIndex);
  const replacement = textOf(spec.podReplacementPolicy) ?? (spec.podFailurePolicy ? 'Failed' : undefined);
  return {
    parallelism: numberOf(spec.parallelism) ?? 1,
    completions: numberOf(spec.completions),
    backoffLimit:
      numberOf(spec.backoffLimit) ?? (backoffLimitPerIndex === undefined ? DEFAULT_BACKOFF_LIMIT : NO_BACKOFF_LIMIT),
    backoffLimitPerIndex,
    maxFailedIndexes: numberOf(spec.maxFailedIndexes),
    failureRules: unlessEmpty(itemsOf(fieldsOf(spec.podFailurePolicy).rules).map(failureRuleOf)),
    waitsForStop: replacement === 'Failed' || undefined,
    failedPods: (numberOf(status.failed) ?? 0) + textsOf(fieldsOf(status.uncountedTerminatedPods).failed).length,
    failedIndexes: countIndexes(textOf(status.failedIndexes)),
  };
}
