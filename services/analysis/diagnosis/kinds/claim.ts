import {
  type Claim,
  formatDuration,
  isActive,
  MINUTE_MS,
  type Pod,
  type Ref,
  replicaGroupOf,
} from '../../../kube/index.js';
import { kubectlOn, quoted, titleOf } from '../../words.js';
import { type Assessment, assessed, type Concern } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';

/** A provisioner that runs makes a volume within this time. */
const PROVISIONING_MS = 2 * MINUTE_MS;

function usersOf({ namespace, name }: Claim, { state }: Inquiry): Pod[] {
  return state.pods(namespace).filter((pod) => isActive(pod) && pod.spec.claimNames?.includes(name));
}

/** A StatefulSet's claims come from its templates. Of the storage classes, any may have been the default. */
function concernsOf(claim: Claim, users: readonly Pod[], inquiry: Inquiry): Concern[] {
  const makers = users
    .slice(0, 1)
    .flatMap((pod) => replicaGroupOf(inquiry.state, pod) ?? [])
    .filter(({ kind }) => kind === 'StatefulSet');
  const classes: Ref[] = claim.className
    ? [{ kind: 'StorageClass', name: claim.className }]
    : inquiry.editedVersions('StorageClass', undefined).filter(({ isDefault }) => isDefault);
  const isNew = ({ type }: { readonly type: string }): boolean => type !== 'ADDED';
  return [
    { subject: claim, tie: 'TOUCHES', reason: 'It set what the claim asks for.' },
    ...makers.map(
      (subject): Concern => ({
        subject,
        isTemplate: true,
        tie: 'TOUCHES',
        fields: /volumeClaimTemplates/,
        reason: 'It set what the claim asks for.',
      }),
    ),
    ...classes.map(
      (subject): Concern => ({
        subject,
        tie: claim.className ? 'TOUCHES' : 'DECIDES',
        fields: /./,
        fits: claim.className ? undefined : isNew,
        reason: 'This class would make the volume.',
      }),
    ),
  ];
}

function pendingCause(claim: Claim, users: readonly Pod[], inquiry: Inquiry): Assessment {
  const { state } = inquiry;
  const { className } = claim;
  const ref = { kind: 'StorageClass', name: className ?? '' };
  const [complaint] = inquiry.warningsAbout(claim);
  const report = complaint && `the volume for ${claim.name} cannot be made (${quoted(complaint.message)})`;
  const remedy = `Create ${titleOf(ref)}. Or correct the class where the claim comes from, and delete the claim: neither its class nor a StatefulSet's claim templates can be edited.`;
  const isMadeByHand = (): boolean =>
    state.list('PersistentVolume').some((volume) => volume.className === className && !volume.claimedBy);
  if (className && inquiry.isMissing(ref) && !isMadeByHand()) return { ...inquiry.assess(ref), remedy };
  if (report)
    return assessed(claim, 'FAILING', report, {
      remedy: /^storageclass\S* ".*" not found/.test(complaint.message) ? remedy : undefined,
    });
  const storageClass = state.get('StorageClass', undefined, ref.name);
  const selected = claim.annotations?.['volume.kubernetes.io/selected-node'];
  if (storageClass?.waitsForConsumer && !selected)
    return assessed(
      storageClass,
      users.length > 0 ? 'UNKNOWN' : 'IDLE',
      `${titleOf(storageClass)} binds no volume before a pod that uses it has a node`,
    );
  const verdict = inquiry.verdictOnWaiting(
    selected ? claim.timeMs : (claim.createdAtMs ?? claim.timeMs),
    PROVISIONING_MS,
  );
  if (storageClass?.provisioner)
    return assessed(
      storageClass,
      verdict,
      `the provisioner ${storageClass.provisioner} of ${titleOf(storageClass)} has made none`,
      {
        remedy: `Check that the provisioner ${storageClass.provisioner} runs.`,
      },
    );
  return assessed(
    claim,
    verdict,
    `no free volume fits it, and ${className ? `nothing is known to make volumes of the class ${className}` : 'it has no storage class that would make one'}`,
    {
      remedy: 'Create a volume that fits, or make the claim again with a storage class that exists.',
    },
  );
}

export function assessClaim(claim: Claim, inquiry: Inquiry): Assessment {
  const { volumeName, phase } = claim;
  const title = titleOf(claim);
  const checked = ['that it is bound, though not how full its volume is'];
  if (phase === 'Bound' || (volumeName && !phase))
    return assessed(claim, 'HEALTHY', `${title} is bound to the volume ${volumeName}`, { checked });
  if (volumeName && phase === 'Lost')
    return assessed(claim, 'FAILING', `${title} has lost its volume`, {
      cause: inquiry.assess({ kind: 'PersistentVolume', name: volumeName }),
      checked,
    });
  const users = usersOf(claim, inquiry);
  const cause = pendingCause(claim, users, inquiry);
  const sinceMs = claim.createdAtMs ?? claim.timeMs;
  const verdict = cause.verdict === 'GONE' ? 'FAILING' : cause.verdict;
  return assessed(claim, verdict, `${title} has been Pending for ${formatDuration(inquiry.nowMs - sinceMs)}`, {
    sinceMs,
    cause,
    remedy: `Read ${kubectlOn('describe', claim)}.`,
    concerns: concernsOf(claim, users, inquiry),
    checked,
  });
}
