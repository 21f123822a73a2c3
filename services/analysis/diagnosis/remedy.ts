import { type Controller, type History, type Ref, sameRef, shellWord } from '../../kube/index.js';
import { kubectlOn, sentences } from '../words.js';
import type { Assessment } from './assessment.js';
import type { Suspect } from './blame.js';
import { revisionOf, revisionsOf } from './rollout.js';

/** Managers that write again what their source says. */
const RECONCILERS = /argocd|kustomize-controller|helm|flux|terraform|pulumi|fleet/i;
const TEMPLATE_PATH = /^spec\.template\./;

/** kubectl refuses a paused Deployment, and an operator would undo the undoing. */
function canUndo(controller: Controller | undefined): controller is Controller {
  return (
    controller !== undefined &&
    ['Deployment', 'StatefulSet', 'DaemonSet'].includes(controller.kind) &&
    !controller.paused &&
    !controller.owner
  );
}

/** The command that brings back the last template that worked, where one is known. */
function undoCommand(history: History, workload: Ref, blamed: number | undefined): string | undefined {
  const controller = history.state.controller(workload);
  if (!canUndo(controller)) return undefined;
  const [current, ...older] = revisionsOf(history.state, workload);
  const serving = older.find(({ readyReplicas }) => readyReplicas > 0);
  if (serving && serving !== older[0] && revisionOf(serving) > 0)
    return kubectlOn('rollout undo', workload, `--to-revision=${revisionOf(serving)}`);
  const isLatest =
    blamed !== undefined &&
    history
      .editsOf(workload, { after: blamed })
      .every(({ fields }) => !fields.some(({ path }) => TEMPLATE_PATH.test(path)));
  return serving || (isLatest && (!current || older.length > 0)) ? kubectlOn('rollout undo', workload) : undefined;
}

function reversal(history: History, { edit, fields }: Suspect): string | undefined {
  const { subject, type, sequence, actor } = edit;
  if (type === 'ADDED' || edit.gesture === 'autoscale') return undefined;
  if (edit.gesture === 'scale' && history.state.controller(subject))
    return `To scale it back: ${kubectlOn('scale', subject, `--replicas=${Number(fields[0]?.from ?? 0)}`)}.`;
  if (type === 'DELETED') {
    const namespace = subject.namespace === undefined ? '' : ` -n ${shellWord(subject.namespace)}`;
    return `\`twin get object ${shellWord(`${subject.kind.toLowerCase()}/${subject.name}`)}${namespace} --at ${sequence - 1}\` shows what it was, hidden values aside.`;
  }
  const undo = fields.some(({ path }) => TEMPLATE_PATH.test(path))
    ? undoCommand(history, subject, sequence)
    : undefined;
  return sentences(
    undo ? `Undo that edit: ${undo}.` : `Take that edit back: ${kubectlOn('edit', subject)}.`,
    undo &&
      subject.kind === 'StatefulSet' &&
      'Then delete the failing pod, which a StatefulSet does not replace by itself.',
    actor !== undefined && RECONCILERS.test(actor) && `Change it in its source too, or ${actor} will write it again.`,
  );
}

/** What mends the deepest cause that has a remedy, and how to take back the edit that is to blame. */
export function remedyFor(
  history: History,
  chain: readonly Assessment[],
  suspects: readonly Suspect[],
): string | undefined {
  const mend = chain.findLast(({ remedy }) => remedy)?.remedy;
  const [chief] = suspects;
  if (chief?.role === 'CAUSE') {
    const back = reversal(history, chief);
    if (chief.edit.gesture === 'scale' && chain.at(-1)?.verdict === 'IDLE') return back ?? mend;
    return (
      (chief.edit.type === 'DELETED' || chief.edit.gesture === 'scale'
        ? sentences(mend, back)
        : sentences(back, mend)) || undefined
    );
  }
  // With no edit in the record, only old pods that still serve show that the new template is at fault.
  const last = chain.at(-1);
  const workload = chain.findLast(({ subject }) => subject.kind === 'Deployment')?.subject;
  const isOwnFault =
    !chief &&
    workload &&
    last?.subject.kind === 'Pod' &&
    !sameRef(last.subject, chain[0]?.subject) &&
    last.verdict === 'FAILING';
  const undo = isOwnFault ? undoCommand(history, workload, undefined) : undefined;
  return (
    sentences(mend, undo && `To go back to the revision that still serves, undo the rollout: ${undo}.`) || undefined
  );
}
