import type { Script, ScriptedPod, ScriptedWorkload } from '../support/script/index.js';

/** The kubelet's words for a pod that uses `usedMi` while the node is `shortMi` below its threshold of 500Mi. */
export function evictForMemory(pod: ScriptedPod, usedMi: number, shortMi = 100): ScriptedPod {
  const container = pod.manifest.spec.containers[0].name;
  return pod.evictedByKubelet(
    'memory',
    `Threshold quantity: 500Mi, available: ${(500 - shortMi) * 1024}Ki. ` +
      `Container ${container} was using ${usedMi * 1024}Ki, request is 256Mi, has larger consumption of memory. `,
  );
}

/** One measurement every 15 s. */
export function grow(script: Script, pod: ScriptedPod, ...mebibytes: number[]): void {
  for (const amount of mebibytes) {
    pod.usage(`${amount}Mi`);
    script.wait(15);
  }
}

/** A new pod of `urgent` takes the place of `victim`. */
export function preempt(script: Script, urgent: ScriptedWorkload, victim: ScriptedPod): ScriptedPod {
  const nodeName = victim.nodeName!;
  const preemptor = urgent.create().unschedulable();
  victim.terminate('PreemptionByScheduler');
  preemptor.edit(({ status }) => Object.assign(status, { nominatedNodeName: nodeName }));
  script.wait(1);
  victim.remove();
  return preemptor.bind(nodeName).ready();
}
