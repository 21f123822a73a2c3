import type { Node, Pod } from '../../../kube/index.js';
import { type Assessment, assessed, isBroken, type Obstacle } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { lostNodeConcerns } from '../node-edits.js';
import { crowding } from './crowding.js';
import { isBigEnough, isOpenTo, needsOf, suits } from './needs.js';
import { type Closure, type Mismatch, surveyNodes } from './node-survey.js';

function linkOfMismatch(pod: Pod, { says, remedy }: Mismatch): Assessment {
  return assessed(pod, 'FAILING', says, { remedy });
}

function linkOfClosure({ maybeBroken, otherwise }: Closure, inquiry: Inquiry): Assessment | undefined {
  const broken = maybeBroken.find((node) => isBroken(inquiry.assess(node)));
  return broken ? inquiry.assess(broken) : otherwise;
}

/** What keeps a pod from every node, worked out from the nodes: the scheduler's message counts them, and names none. */
export function obstacleTo(pod: Pod, message: string, inquiry: Inquiry): Obstacle {
  const nodes = inquiry.state.nodes();
  const needs = needsOf(inquiry.state, pod);
  const survey = surveyNodes(inquiry.history, needs);
  const { noSuchNode, tooBig } = survey;
  const couldTake = (node: Node): boolean => suits(needs, node) && isOpenTo(needs, node) && isBigEnough(needs, node);
  const lostNodes = lostNodeConcerns(couldTake, 'Until then the pod could run on this node.', inquiry);
  // A dump may hold only some of the nodes that the scheduler counted.
  const knowsAll =
    nodes.length > 0 && (lostNodes.length > 0 || nodes.length >= Number(/^0\/(\d+)/.exec(message)?.[1] ?? 0));
  if (knowsAll && survey.openCount === 0) {
    const cause = noSuchNode ? linkOfMismatch(pod, noSuchNode) : linkOfClosure(survey.allClosed, inquiry);
    return { topic: 'SELECTION', cause, concerns: lostNodes };
  }
  const closedOff = linkOfClosure(survey.bigEnoughClosed, inquiry);
  if (knowsAll && tooBig)
    return { topic: 'SIZE', cause: closedOff ?? linkOfMismatch(pod, tooBig), concerns: lostNodes };
  if (!/Insufficient|Too many pods|pod (anti-)?affinity|anti-affinity|topology spread|free ports/.test(message))
    return { topic: /olume/.test(message) ? 'VOLUME' : 'SELECTION', cause: closedOff, concerns: lostNodes };
  const crowded = crowding(pod, survey, message, inquiry);
  return { ...crowded, cause: crowded.cause ?? closedOff, concerns: [...lostNodes, ...(crowded.concerns ?? [])] };
}
