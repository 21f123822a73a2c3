import { isController, type Metadata, type Model, type OtherObject, type Ref } from '../../../kube/index.js';
import type { Assessment } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { subjectsIn } from '../subjects.js';
import { assessAbsent, assessLeaving } from './absent.js';
import { assessAutoscaler } from './autoscaler.js';
import { assessBudget } from './budget.js';
import { assessClaim } from './claim.js';
import { assessByConditions } from './conditions.js';
import { assessCronJob } from './cron-job.js';
import { assessIngress } from './ingress.js';
import { assessJob } from './job.js';
import { assessNamespace } from './namespace.js';
import { assessNode } from './node.js';
import { assessPod } from './pod.js';
import { assessReplicas } from './replicas.js';
import { assessService } from './service.js';

function compareModel(model: Model, inquiry: Inquiry): Assessment | undefined {
  if (model.kind === 'Pod') return assessPod(model, inquiry);
  const { deletionDueMs } = model as Metadata;
  if (deletionDueMs !== undefined) return assessLeaving(model as Model & Metadata, deletionDueMs, inquiry);
  if (isController(model) && model.kind !== 'Job' && model.kind !== 'CronJob') return assessReplicas(model, inquiry);
  switch (model.kind) {
    case 'Job':
      return assessJob(model, inquiry);
    case 'CronJob':
      return assessCronJob(model, inquiry);
    case 'Node':
      return assessNode(model, inquiry);
    case 'Service':
      return assessService(model, inquiry);
    case 'Ingress':
      return assessIngress(model, inquiry);
    case 'PersistentVolumeClaim':
      return assessClaim(model, inquiry);
    case 'HorizontalPodAutoscaler':
      return assessAutoscaler(model, inquiry);
    case 'PodDisruptionBudget':
      return assessBudget(model, inquiry);
    case 'Namespace':
      return assessNamespace(model, inquiry);
    default:
      return assessByConditions(model, model as OtherObject, inquiry);
  }
}

/** An object that only the references of others name. */
function compareNamed(ref: Ref, inquiry: Inquiry): Assessment | undefined {
  if (inquiry.history.lastSeen(ref)) return undefined;
  if (ref.kind === 'Namespace')
    return subjectsIn(inquiry.history, ref.name).length > 0 ? assessNamespace(ref, inquiry) : undefined;
  return assessByConditions(ref, undefined, inquiry);
}

/** What an object wants, against what it has. `model` stands in for one that has been deleted. */
export function compare(ref: Ref, model: Model | undefined, inquiry: Inquiry): Assessment {
  return (model ? compareModel(model, inquiry) : compareNamed(ref, inquiry)) ?? assessAbsent(ref, inquiry);
}
