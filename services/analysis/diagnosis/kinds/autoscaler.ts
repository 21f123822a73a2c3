import { type Autoscaler, isControllerKind, MINUTE_MS, ownerRef } from '../../../kube/index.js';
import { kubectlOn, quoted, titleOf } from '../../words.js';
import { type Assessment, assessed, type Concern, isBroken } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';

/** New pods have no metrics for a minute or two. */
const NO_SAMPLES_YET = /did not receive metrics|no metrics returned from resource metrics/;
const FIRST_SAMPLES_MS = 3 * MINUTE_MS;

export function assessAutoscaler(scaler: Autoscaler, inquiry: Inquiry): Assessment {
  const { hindrance, maxReplicas } = scaler;
  const title = titleOf(scaler);
  const ref = ownerRef(scaler.target, scaler.namespace);
  const checked = ['its conditions', `that ${titleOf(ref)} exists`];
  const own = (fields: RegExp, reason: string): Concern => ({ subject: scaler, tie: 'TOUCHES', fields, reason });
  if (isControllerKind(ref.kind) && inquiry.isMissing(ref))
    return assessed(scaler, 'FAILING', `${title} has nothing to scale`, {
      cause: inquiry.assess(ref),
      concerns: [own(/scaleTargetRef/, 'It set what is scaled.')],
      checked,
    });
  const target = inquiry.get(ref) && inquiry.assess(ref);
  if (!hindrance) {
    const aside = target && isBroken(target) ? target.says : undefined;
    return assessed(
      scaler,
      scaler.hasStatus ? 'HEALTHY' : 'UNKNOWN',
      `${title} ${scaler.hasStatus ? 'can scale as its metrics ask' : 'reports no conditions'}`,
      { checked, aside },
    );
  }
  const { reason, message = '', sinceMs } = hindrance;
  if (reason === 'ScalingDisabled')
    return assessed(scaler, 'IDLE', `${title} is switched off`, { cause: target, checked });
  if (reason === 'TooManyReplicas')
    return assessed(
      scaler,
      'FAILING',
      `${title} is held at its limit of ${maxReplicas} replicas, and its metrics ask for more`,
      {
        sinceMs,
        concerns: [own(/maxReplicas$|metrics/, 'It set the limit, or the target.')],
        remedy: `If the load is real, raise maxReplicas: ${kubectlOn('edit', scaler)}.`,
        checked,
      },
    );
  const lacksRequest = /missing request/.test(message);
  const verdict = NO_SAMPLES_YET.test(message) ? inquiry.verdictOnWaiting(sinceMs ?? 0, FIRST_SAMPLES_MS) : 'FAILING';
  return assessed(scaler, verdict, `${title} cannot scale`, {
    sinceMs,
    cause: assessed(scaler, verdict, `its controller reports ${reason} (${quoted(message)})`),
    course: { onsetMs: sinceMs ?? inquiry.nowMs },
    concerns: [
      own(/metrics|scaleTargetRef/, 'It set what is measured.'),
      ...(lacksRequest
        ? [
            {
              subject: ref,
              tie: 'TOUCHES',
              fields: /\.resources\b/,
              reason: 'It set the requests that usage is measured against.',
            } as const,
          ]
        : []),
    ],
    remedy: lacksRequest
      ? 'Give every container a request for that resource.'
      : 'Check the metrics API with `kubectl get apiservices`, and the name of the metric.',
    checked,
  });
}
