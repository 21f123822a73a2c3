import { type Controller, countOf, isActive, isFinished, ownerChain, type Pod, scopes } from '../../../kube/index.js';
import { kubectlOn, quoted, titleOf } from '../../words.js';
import { type Assessment, assessed, type Particulars } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { byWeight, linkOfPlights, plightsOf } from '../pod-troubles.js';
import { creationPlight } from '../troubles/admission.js';

export function suspension(subject: Controller): Particulars {
  return {
    concerns: [{ subject, tie: 'DECIDES', fields: /suspend$/, reason: 'It suspended it.' }],
    remedy: `If it should run: ${kubectlOn('patch', subject, `-p '{"spec":{"suspend":false}}'`)}.`,
  };
}

/** A Job that gives up deletes the pods that were still trying, and those tell why. */
function failedPods(job: Controller, { history, state }: Inquiry): Pod[] {
  const present = state.members(scopes.podsOwnedBy(job)).filter(({ phase }) => phase === 'Failed');
  if (present.length > 0) return present;
  const since = history.positionAt((job.failure?.sinceMs ?? job.timeMs) - 60_000)?.sequence;
  return history.lastSeenIn(scopes.podsOwnedBy(job), since).flatMap(({ model }) => {
    const versions = history.changesTo(model, { newestFirst: true, limit: 10 }).map((change) => change.model);
    return versions.find((each) => each.deletionDueMs === undefined && each.phase !== 'Succeeded') ?? [];
  });
}

export function assessJob(job: Controller, inquiry: Inquiry): Assessment {
  const { state } = inquiry;
  const { failure } = job;
  const title = titleOf(job);
  const checked = ['its conditions, and its pods'];
  const maker = ownerChain(state, job).find(({ kind }) => kind === 'CronJob') ?? job;
  if (failure) {
    const cause = linkOfPlights(
      maker,
      plightsOf(failedPods(job, inquiry), inquiry)
        .filter(({ trouble }) => trouble.verdict === 'FAILING')
        .sort(byWeight),
      inquiry,
    );
    return assessed(
      job,
      'FAILING',
      `${title} has failed with ${failure.reason}${failure.message && !cause ? ` (${quoted(failure.message)})` : ''}`,
      {
        sinceMs: failure.sinceMs,
        cause,
        course: { onsetMs: job.createdAtMs ?? job.timeMs },
        concerns:
          failure.reason === 'DeadlineExceeded'
            ? [
                {
                  subject: maker,
                  isTemplate: true,
                  tie: 'TOUCHES',
                  fields: /DeadlineSeconds$/,
                  reason: 'It set how long a run may take.',
                },
              ]
            : [],
        remedy: `Read ${kubectlOn('describe', job)}.`,
        checked,
      },
    );
  }
  if (job.finished) return assessed(job, 'HEALTHY', `${title} is complete`, { checked });
  if (job.paused) return assessed(job, 'IDLE', `${title} is suspended`, suspension(job));
  const pods = state.members(scopes.podsOwnedBy(job));
  const active = pods.filter(isActive);
  // Between two attempts only the last failure shows how it is doing.
  const lastEnded =
    active.length > 0
      ? []
      : pods
          .filter(isFinished)
          .sort((a, b) => b.sequence - a.sequence)
          .slice(0, 1);
  const refused = active.length === 0 ? creationPlight(job, 1, pods, inquiry) : undefined;
  const cause = linkOfPlights(
    maker,
    refused ? [refused] : plightsOf([...active, ...lastEnded], inquiry).sort(byWeight),
    inquiry,
  );
  const verdict = cause?.verdict ?? (state.covers('Pod') ? 'CHANGING' : 'UNKNOWN');
  const progress =
    verdict === 'FAILING' ? 'is not getting done' : `has not finished, and has ${countOf(active.length, 'active pod')}`;
  return assessed(job, verdict, `${title} ${progress}`, { cause, checked });
}
