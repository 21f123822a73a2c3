import { isActive, isReady } from '../../kube/index.js';
import { type Assessment, isBroken } from './assessment.js';
import type { Inquiry } from './inquiry.js';

/** The failure of a scheduler or controller manager that runs as pods, none of which is ready. */
export function controlPlaneFault(component: string, inquiry: Inquiry): Assessment | undefined {
  const pods = inquiry.state.pods('kube-system').filter((pod) => pod.name.startsWith(`${component}-`) && isActive(pod));
  return pods.some(isReady) ? undefined : pods.map((pod) => inquiry.assess(pod)).find(isBroken);
}
