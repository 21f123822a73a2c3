import { type Pod, replicaGroupOf } from '../../../kube/index.js';
import { titleOf } from '../../words.js';
import { type Assessment, assessed, troubleText } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { particularsOf } from '../pod-troubles.js';
import { troubleOf } from '../troubles/index.js';

export function assessPod(pod: Pod, inquiry: Inquiry): Assessment {
  const trouble = troubleOf(pod, inquiry);
  return assessed(pod, trouble.verdict, `${titleOf(pod)} is ${troubleText(trouble)}`, {
    ...particularsOf(replicaGroupOf(inquiry.state, pod), { trouble, plan: pod, pods: [pod] }, inquiry),
    ...(!pod.owner && { leads: [['POD_FAILING', pod], ...(trouble.leads ?? [])] }),
    checked: [
      'its containers and its readiness',
      ...(inquiry.state.node(pod.nodeName) ? [`node ${pod.nodeName}`] : []),
    ],
  });
}
