import {
  type Change,
  formatDuration,
  formatTime,
  listOf,
  type Metadata,
  MINUTE_MS,
  type Model,
  ownerRef,
  type Pod,
  type Ref,
  replicaGroupOf,
} from '../../../kube/index.js';
import { departureOf, lifeOf } from '../../disruptions/index.js';
import { kubectlOn, plural, quoted, titleOf } from '../../words.js';
import { type Assessment, assessed, type Concern, isBroken } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';

const MOST_NAMES_OFFERED = 8;

function deletionOf(subject: Ref, reason: string): Concern {
  return {
    subject,
    tie: 'DECIDES',
    reason,
    fields: /^metadata\.deletionTimestamp/,
    fits: ({ type, model }) => type === 'DELETED' || (model as Metadata).deletionDueMs !== undefined,
  };
}

/** The namespace or owner whose deletion took this object along. */
function takenAlongBy(model: Model, endMs: number, inquiry: Inquiry): Assessment | undefined {
  const { owner } = model as Metadata;
  const above: Ref[] = [
    ...(model.namespace === undefined ? [] : [{ kind: 'Namespace', name: model.namespace }]),
    ...(owner ? [ownerRef(owner, model.namespace)] : []),
  ];
  for (const ref of above) {
    const then = inquiry.history.at(inquiry.history.positionAt(endMs + 1000)?.sequence ?? 0).lastSeen(ref);
    const dueMs = (then?.model as Metadata | undefined)?.deletionDueMs;
    if (!then || (then.type !== 'DELETED' && dueMs === undefined)) continue;
    const further = takenAlongBy(then.model, then.timeMs, inquiry);
    const says = `it went with the deletion of ${titleOf(ref)}`;
    return (
      further ??
      assessed({ ...ref, sequence: then.sequence, timeMs: then.timeMs }, 'GONE', says, {
        concerns: [deletionOf(ref, 'All that it held went with it.')],
        remedy: `If that was a mistake, create ${titleOf(ref)} again from its source, with all that it held.`,
      })
    );
  }
  return undefined;
}

function podFate(last: Change<Pod>, inquiry: Inquiry): { readonly how?: string; readonly aside?: string } {
  const { history, state } = inquiry;
  const departure = lifeOf(history, last.model)?.departure;
  const group = replicaGroupOf(state, last.model);
  return {
    how: departure && departureOf(history, departure).summary,
    aside: group && inquiry.get(group) && inquiry.assess(group).says,
  };
}

function assessDeleted(last: Change, inquiry: Inquiry): Assessment {
  const { model, sequence, timeMs, listed } = last;
  const cause = takenAlongBy(model, timeMs, inquiry);
  const { how, aside } =
    model.kind === 'Pod' ? podFate(last as Change<Pod>, inquiry) : { how: undefined, aside: undefined };
  const says = `${titleOf(model)} was deleted ${listed ? 'by' : 'at'} ${formatTime(timeMs)}${how && !cause ? `: it was ${how}` : ''}`;
  const isReplaced = model.kind === 'Pod' || (model as Metadata).owner !== undefined;
  return assessed({ ...model, sequence, timeMs }, 'GONE', says, {
    sinceMs: timeMs,
    cause,
    aside,
    concerns: [deletionOf(model, 'It deleted it.')],
    remedy: isReplaced ? undefined : `If that was a mistake, create ${titleOf(model)} again from its source.`,
  });
}

/** Of an object that the state does not hold. */
export function assessAbsent(ref: Ref, inquiry: Inquiry): Assessment {
  const { history, state } = inquiry;
  const last = history.lastSeen(ref);
  if (last) return assessDeleted(last, inquiry);
  const seen = { ...ref, ...history.position };
  if (!state.covers(ref.kind)) return assessed(seen, 'UNKNOWN', `${titleOf(ref)} is of a kind that is not recorded`);
  const others = ref.kind === 'Node' ? [] : state.list(ref.kind, ref.namespace).map(({ name }) => name);
  const offer =
    others.length > 0 && others.length <= MOST_NAMES_OFFERED
      ? ` (there ${plural(others.length, 'is', 'are')} ${listOf(others, MOST_NAMES_OFFERED)})`
      : '';
  // A dump may hold only some of the nodes.
  return assessed(seen, ref.kind === 'Node' ? 'UNKNOWN' : 'FAILING', `there is no ${titleOf(ref)}${offer}`, {
    remedy: `Create ${titleOf(ref)}, or correct the name where it is used.`,
  });
}

/** What keeps an object whose deletion was asked for from going. */
function obstacleToDeletion(model: Model & Metadata, inquiry: Inquiry): Assessment | undefined {
  const { state } = inquiry;
  const { finalizers = [] } = model;
  const users =
    model.kind === 'PersistentVolumeClaim'
      ? state.pods(model.namespace).filter((pod) => pod.nodeName && pod.spec.claimNames?.includes(model.name))
      : [];
  if (users[0])
    return assessed(users[0], 'FAILING', `${titleOf(users[0])} still uses it`, {
      remedy: 'It goes when its pods do, and its data with it unless the volume is retained.',
    });
  if (model.kind === 'PersistentVolume' && model.claimedBy && finalizers.includes('kubernetes.io/pv-protection'))
    return assessed(model, 'FAILING', `the claim ${model.claimedBy} is still bound to it`, {
      remedy: 'It goes when its claim does, and its data with it unless its reclaim policy is Retain.',
    });
  if (model.kind === 'Namespace') {
    const stuck = state
      .pods(model.name)
      .slice(0, MOST_NAMES_OFFERED)
      .map((pod) => inquiry.assess(pod))
      .find(isBroken);
    const reports = (model.obstacles ?? []).flatMap(({ message }) => (message ? quoted(message) : []));
    const remedy =
      "Mend what it reports, and look for a broken API with `kubectl get apiservices`. Do not remove the namespace's own finalizer.";
    return (
      stuck ??
      (reports.length > 0
        ? assessed(model, 'FAILING', `its controller reports ${listOf(reports)}`, { remedy })
        : undefined)
    );
  }
  if (finalizers.length === 0) return undefined;
  return assessed(
    model,
    'FAILING',
    `the ${plural(finalizers.length, 'finalizer', 'finalizers')} ${listOf(finalizers)} ${plural(finalizers.length, 'holds', 'hold')} it`,
    {
      remedy: `Mend the controller that owns the finalizer. As a last resort: ${kubectlOn('patch', model, `--type=merge -p '{"metadata":{"finalizers":null}}'`)}. Risk: the clean-up that it stands for is skipped.`,
    },
  );
}

/** An ordinary deletion waits out the grace periods of pods. */
const ORDINARY_DELETION_MS = 2 * MINUTE_MS;

export function assessLeaving(model: Model & Metadata, dueMs: number, inquiry: Inquiry): Assessment {
  const verdict = inquiry.verdictOnWaiting(dueMs, ORDINARY_DELETION_MS);
  const along = takenAlongBy(model, inquiry.nowMs, inquiry);
  return assessed(
    model,
    verdict,
    `${titleOf(model)} has been waiting to be deleted for ${formatDuration(inquiry.nowMs - dueMs)}`,
    {
      sinceMs: dueMs,
      cause: verdict === 'FAILING' ? obstacleToDeletion(model, inquiry) : along,
      concerns: [deletionOf(model, 'It asked for the deletion.'), ...(along?.concerns ?? [])],
    },
  );
}
