import { countOf, listOf, type Ref } from '../../../kube/index.js';
import { plural, titleOf } from '../../words.js';
import { type Assessment, assessed, worstFirst } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { subjectsIn } from '../subjects.js';

/** Much has no status to read, and would make every namespace UNKNOWN. What keeps replicas always has. */
function isMute({ verdict, subject }: Assessment): boolean {
  return verdict === 'UNKNOWN' && !['Deployment', 'StatefulSet', 'DaemonSet'].includes(subject.kind);
}

export function assessNamespace(namespace: Ref, inquiry: Inquiry): Assessment {
  const { history, state } = inquiry;
  const seen = inquiry.get(namespace) ?? { ...namespace, ...history.position };
  const members = subjectsIn(history, namespace.name).map((ref) => inquiry.assess(ref));
  const checked = [
    `its ${countOf(members.length, 'workload, Service, Ingress, claim, autoscaler or custom resource', 'workloads, Services, Ingresses, claims, autoscalers and custom resources')}`,
  ];
  const title = titleOf(namespace);
  const judged = members.filter((each) => !isMute(each));
  const [worst] = judged.sort(worstFirst);
  const unknown = members.filter(isMute).map(({ subject }) => titleOf(subject));
  const caveats =
    unknown.length > 0
      ? [`The record cannot tell how ${listOf(unknown)} ${plural(unknown.length, 'is', 'are')} doing.`]
      : [];
  if (!state.covers('Pod') && worst?.verdict !== 'FAILING')
    return assessed(seen, 'UNKNOWN', `the pods of ${title} are not in the record`);
  if (!worst)
    return assessed(seen, unknown.length > 0 ? 'UNKNOWN' : 'IDLE', `${title} holds nothing that is known to run`, {
      checked,
      caveats,
    });
  if (worst.verdict === 'HEALTHY' || worst.verdict === 'IDLE')
    return assessed(seen, worst.verdict, `nothing in ${title} is failing or short of what it wants`, {
      checked,
      caveats,
    });
  const alike = judged.filter(({ verdict }) => verdict === worst.verdict).map(({ subject }) => subject);
  const names = alike.map((ref) => titleOf({ ...ref, namespace: undefined }));
  const how = worst.verdict === 'UNKNOWN' ? 'not fully in the record' : worst.verdict.toLowerCase();
  const says = `in ${title}, ${listOf(names)} ${plural(names.length, 'is', 'are')} ${how}`;
  return assessed(seen, worst.verdict, says, { cause: worst, related: alike, checked, caveats });
}
