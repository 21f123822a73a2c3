import type { PodReference, Ref } from '../../../kube/index.js';
import { mentions, titleOf } from '../../words.js';
import type { Assessment, Particulars } from '../assessment.js';
import { type PodPlan, referenceRef } from '../dependencies.js';
import type { Inquiry } from '../inquiry.js';

type Uses = readonly PodReference['use'][];

/** Kubernetes makes these itself, a moment after the namespace, and dumps often leave them out. */
function isBuiltIn({ kind, name }: PodReference): boolean {
  return kind === 'PriorityClass' ? name.startsWith('system-') : name === 'default' || name === 'kube-root-ca.crt';
}

function referencesFor({ spec }: PodPlan, uses: Uses): PodReference[] {
  return spec.references?.filter(({ use }) => uses.includes(use)) ?? [];
}

/** Something that such a pod cannot do without and that does not exist, whether or not a message says so. */
export function missingReference(plan: PodPlan, uses: Uses, inquiry: Inquiry): Assessment | undefined {
  const missing = referencesFor(plan, uses)
    .filter((reference) => (!reference.optional || reference.use === 'pull') && !isBuiltIn(reference))
    .map((reference): Ref => referenceRef(reference, plan))
    .find((ref) => inquiry.isMissing(ref));
  return missing && inquiry.assess(missing);
}

/** What lies behind a message about one of a pod's references. */
export function referenceNamedIn(message: string, plan: PodPlan, uses: Uses, inquiry: Inquiry): Particulars {
  const plain = message.toLowerCase().replace('service account', 'serviceaccount');
  const named = referencesFor(plan, uses).filter(
    ({ kind, name }) => mentions(message, name) && plain.includes(kind.toLowerCase()),
  );
  const reference = named.find(({ key }) => key && mentions(message, key)) ?? named[0];
  if (!reference) return { cause: missingReference(plan, uses, inquiry) };
  const ref = referenceRef(reference, plan);
  if (inquiry.isMissing(ref)) return { cause: inquiry.assess(ref) };
  const key = /(?:couldn't find key|non-existent \w+ key:) (\S+)/.exec(message)?.[1];
  const remedy = key
    ? `Add the key ${key} to ${titleOf(ref)}, or make the pod read one that it has.`
    : `Create ${titleOf(ref)}, or correct its name in the pod's template.`;
  return {
    related: [ref],
    concerns: [{ subject: ref, tie: 'TOUCHES', reason: 'The message names it.' }],
    ...((key || /not found/.test(message)) && { remedy }),
  };
}
