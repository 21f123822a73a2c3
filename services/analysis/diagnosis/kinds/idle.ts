import {
  type Controller,
  type Metadata,
  type Node,
  ownerRef,
  type Ref,
  repellingTaint,
  selectsNode,
} from '../../../kube/index.js';
import { kubectlOn, titleOf } from '../../words.js';
import type { Concern, Particulars } from '../assessment.js';
import { autoscalersOf } from '../dependencies.js';
import type { Inquiry } from '../inquiry.js';
import { lostNodeConcerns } from '../node-edits.js';

/** The edits that took its last nodes from a DaemonSet. */
function nodeConcerns({ template }: Controller, inquiry: Inquiry): Concern[] {
  const takes = (node: Node): boolean =>
    template !== undefined && selectsNode(template.spec, node) && !repellingTaint(template.spec, node);
  return lostNodeConcerns(takes, 'Until then it ran on this node.', inquiry);
}

/** Why a replica group wants no pods: what follows its name, and the edits that could have done it. */
export function idleness(group: Ref, controller: Controller | undefined, inquiry: Inquiry): [string, Particulars] {
  if (controller?.kind === 'DaemonSet') {
    const own: Concern = {
      subject: group,
      tie: 'TOUCHES',
      fields: /nodeSelector|[aA]ffinity|tolerations/,
      reason: 'It set which nodes the pods may use.',
    };
    return [
      'selects no node that it may run on',
      {
        concerns: [own, ...nodeConcerns(controller, inquiry)],
        remedy: 'Compare its node selection and tolerations with the nodes.',
      },
    ];
  }
  // KEDA and its like own the autoscaler, and operators the workload. Either would undo a scaling by hand.
  const keeper = [group, ...autoscalersOf(group, inquiry)]
    .map((ref) => (inquiry.get(ref) as Metadata | undefined)?.owner)
    .find(Boolean);
  return [
    'is scaled to zero',
    {
      concerns: [{ subject: group, tie: 'DECIDES', fields: /replicas$/, reason: 'It left no replicas.' }],
      remedy: keeper
        ? `If it should run, look at ${titleOf(ownerRef(keeper, group.namespace))}, which sets its replicas.`
        : `If it should run: ${kubectlOn('scale', group, '--replicas=N')}.`,
    },
  ];
}
