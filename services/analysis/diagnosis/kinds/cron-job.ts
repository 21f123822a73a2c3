import { type Controller, fieldsOf, formatDuration, formatTime, scopes } from '../../../kube/index.js';
import { happenedAtMs } from '../../health/node-doubt.js';
import { kubectlOn, quoted, titleOf } from '../../words.js';
import { type Assessment, assessed, type FailureCourse, PATIENCE_MS } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { linkOfPlights } from '../pod-troubles.js';
import { creationPlight } from '../troubles/admission.js';
import { suspension } from './job.js';

/** A run hangs once it has taken this many times as long as the last good one, and the next is due. */
const HANGING_FACTOR = 10;

function startOf({ createdAtMs, timeMs }: Controller): number {
  return createdAtMs ?? timeMs;
}

function hasSucceeded({ finished, failure }: Controller): boolean {
  return finished === true && !failure;
}

/** Its Jobs since the last that succeeded, that one included, newest first. It keeps only a few of them itself. */
function latestRuns(cronJob: Controller, { history }: Inquiry): Controller[] {
  const since = history.positionAt(cronJob.lastSuccessMs ?? 0)?.sequence;
  const runs = history
    .lastSeenIn(scopes.controllersOwnedBy(cronJob), since)
    .filter(({ type, model }) => type !== 'DELETED' || model.finished)
    .map(({ model }) => model)
    .sort((a, b) => startOf(b) - startOf(a));
  return runs.slice(0, runs.findIndex(hasSucceeded) + 1 || Infinity);
}

function courseOfRuns(runs: readonly Controller[]): FailureCourse {
  const good = runs.find(hasSucceeded);
  const firstBad = runs.findLast((run) => run !== good);
  // A run that began in the second of an edit may still have had the template before it.
  const goodMs = good && startOf(good) - 1000;
  return { onsetMs: firstBad ? startOf(firstBad) : Infinity, goodStartMs: goodMs, goodTemplateMs: goodMs };
}

function withCourse(link: Assessment, course: FailureCourse): Assessment {
  return {
    ...link,
    course,
    sinceMs: course.onsetMs,
    cause: link.cause?.course ? withCourse(link.cause, course) : link.cause,
  };
}

/** Under the policy Forbid, no run starts while one goes on. */
function hangingRun(cronJob: Controller, runs: readonly Controller[], inquiry: Inquiry): Assessment | undefined {
  const run = runs.findLast(({ finished }) => !finished);
  const good = runs.find(hasSucceeded);
  if (!run || !good || fieldsOf(inquiry.history.manifestOf(cronJob)?.spec).concurrencyPolicy !== 'Forbid')
    return undefined;
  const usualMs = (cronJob.lastSuccessMs ?? good.timeMs) - startOf(good);
  const takenMs = inquiry.nowMs - startOf(run);
  const periodMs = startOf(run) - startOf(good);
  if (takenMs < Math.max(HANGING_FACTOR * usualMs, periodMs, PATIENCE_MS) || inquiry.assess(run).verdict === 'FAILING')
    return undefined;
  const says = `${titleOf(run)} has run for ${formatDuration(takenMs)}, where the last good run took ${formatDuration(usualMs)}, and its concurrencyPolicy forbids a second`;
  return assessed(run, 'FAILING', says, {
    sinceMs: startOf(run),
    remedy: `Read ${kubectlOn('logs', run)}. If it hangs, delete that Job, and give the runs an activeDeadlineSeconds.`,
  });
}

/** Why it starts no runs. */
function hindranceOf(cronJob: Controller, runs: readonly Controller[], inquiry: Inquiry): Assessment | undefined {
  const refused = creationPlight(cronJob, 1, runs, inquiry);
  if (refused) return linkOfPlights(cronJob, [refused], inquiry);
  const lastMs = Math.max(cronJob.lastRunMs ?? 0, ...runs.slice(0, 1).map(startOf));
  const complaint = inquiry
    .warningsAbout(cronJob)
    .find((event) => /^(Unparseable|Invalid|Miss)Schedule|TimeZone/.test(event.reason) && happenedAtMs(event) > lastMs);
  return (
    complaint &&
    assessed(
      { ...complaint, ...complaint.about },
      'FAILING',
      `its controller reports ${complaint.reason} (${quoted(complaint.message)})`,
      {
        sinceMs: complaint.firstSeenMs,
        concerns: [
          {
            subject: cronJob,
            tie: 'TOUCHES',
            fields: /^spec\.(schedule|timeZone|startingDeadlineSeconds|concurrencyPolicy)$/,
            reason: 'It set when it runs.',
          },
        ],
      },
    )
  );
}

export function assessCronJob(cronJob: Controller, inquiry: Inquiry): Assessment {
  const title = titleOf(cronJob);
  const { lastRunMs, lastSuccessMs } = cronJob;
  if (cronJob.paused) return assessed(cronJob, 'IDLE', `${title} is suspended`, suspension(cronJob));
  const checked = ['its latest runs, though not whether they were on schedule'];
  const runs = latestRuns(cronJob, inquiry);
  const hindrance = hindranceOf(cronJob, runs, inquiry) ?? hangingRun(cronJob, runs, inquiry);
  if (hindrance) return assessed(cronJob, 'FAILING', `${title} cannot start a run`, { cause: hindrance, checked });
  const failed = runs.filter(({ failure }) => failure);
  const running = runs.filter(({ finished }) => !finished).map((run) => inquiry.assess(run));
  const cause = running.find(({ verdict }) => verdict === 'FAILING') ?? (failed[0] && inquiry.compare(failed[0]));
  if (cause) {
    const streak = failed.length > 1 ? `has failed ${failed.length} runs in a row` : 'is failing';
    return assessed(cronJob, 'FAILING', `${title} ${streak}`, {
      cause: withCourse(cause, courseOfRuns(runs)),
      checked,
    });
  }
  const good = runs.find(hasSucceeded);
  const successMs = lastSuccessMs ?? good?.timeMs;
  if (successMs !== undefined && (good || successMs >= (lastRunMs ?? 0)))
    return assessed(cronJob, 'HEALTHY', `${title} last succeeded at ${formatTime(successMs)}`, { checked });
  if (running[0])
    return assessed(cronJob, running[0].verdict, `${title} has a run under way`, { cause: running[0], checked });
  const says =
    lastRunMs === undefined
      ? 'has not run yet'
      : `last ran at ${formatTime(lastRunMs)} and reports no success since, but that run is not in the record`;
  return assessed(cronJob, 'UNKNOWN', `${title} ${says}`, {
    checked,
    remedy: `Read ${kubectlOn('describe', cronJob)}.`,
  });
}
