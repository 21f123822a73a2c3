import {
  fieldsOf,
  formatBytes,
  isFinished,
  itemsOf,
  type KubeEvent,
  listOf,
  nodeRef,
  type Pod,
  shellWord,
  textOf,
} from '../../../kube/index.js';
import { type ContainerFault, faultText, isCrashLooping } from '../../health/container-faults.js';
import { isBatch } from '../../rules/concentration.js';
import { kubectl, plural, quoted } from '../../words.js';
import type { Trouble } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';
import { failedProbe } from './probes.js';
import { missingReference, referenceNamedIn } from './references.js';

function logsOf(pod: Pod, { container }: ContainerFault): string {
  // Until it has been restarted there is no previous container, and kubectl refuses the flag.
  const hasPrevious = !isFinished(pod) && container.lastTerminated !== undefined;
  return kubectl('logs', pod, `-c ${shellWord(container.name)}${hasPrevious ? ' --previous' : ''}`);
}

/** What the runtime or the program wrote when the container last ended. */
function lastWordsOf(pod: Pod, { container }: ContainerFault, { history }: Inquiry): string | undefined {
  const { containerStatuses, initContainerStatuses } = fieldsOf(history.manifestOf(pod)?.status);
  const status = itemsOf(container.init ? initContainerStatuses : containerStatuses).find(
    ({ name }) => name === container.name,
  );
  return textOf(fieldsOf(fieldsOf(container.terminated ? status?.state : status?.lastState).terminated).message);
}

/** The runtime's message can be long, and of many lines. */
function detailOf({ type, container }: ContainerFault, lastWords?: string): string {
  const waitingMessage = container.waitingMessage && quoted(container.waitingMessage);
  const text = faultText({ type, container: { ...container, waitingMessage } });
  return lastWords && !container.waitingMessage?.includes(lastWords) ? `${text}: ${quoted(lastWords)}` : text;
}

function memoryTrouble(pod: Pod, fault: ContainerFault): Trouble {
  const limit =
    pod.spec.containers.find(({ name }) => name === fault.container.name)?.limits.memory ?? pod.spec.podLimits?.memory;
  return {
    verdict: 'FAILING',
    state: isFinished(pod) ? 'dead for lack of memory' : 'being killed for memory',
    detail: `${faultText(fault)}, ${limit ? `at its limit of ${formatBytes(limit)}` : `with no limit of its own on node ${pod.nodeName}`}`,
    topic: 'MEMORY',
    remedy: `${limit ? 'Raise the memory limit' : 'Give it a memory request near what it uses'}, or find what grows: ${logsOf(pod, fault)}.`,
    leads: [
      ['OOM_KILLED', pod],
      ['OOM_KILLED', nodeRef(pod.nodeName ?? '')],
    ],
  };
}

function crashTrouble(pod: Pod, fault: ContainerFault, inquiry: Inquiry): Trouble {
  const { container } = fault;
  const probe = failedProbe(pod, ['Liveness', 'Startup'], inquiry);
  // The kubelet ends a container with SIGTERM, then SIGKILL. Any other code is the program's own.
  const wasStopped = [0, 137, 143].includes((container.terminated ?? container.lastTerminated)?.exitCode ?? 0);
  if (probe && (wasStopped || probe.isDefinite))
    return {
      verdict: 'FAILING',
      state: 'being restarted by the kubelet',
      detail: probe.text,
      topic: 'PROBE',
      remedy: probe.remedy,
    };
  return {
    verdict: 'FAILING',
    state: isFinished(pod)
      ? 'dead after a crash'
      : isCrashLooping(container)
        ? 'in a crash loop'
        : 'down after a crash',
    detail: detailOf(fault, lastWordsOf(pod, fault, inquiry)),
    topic: 'CRASH',
    remedy: `Read ${logsOf(pod, fault)}.`,
  };
}

/** The status soon says only that the kubelet is backing off. The registry's answer stays in an Event. */
function pullMessage(pod: Pod, { container }: ContainerFault, inquiry: Inquiry): string | undefined {
  const isAnswer = ({ message }: KubeEvent): boolean => message.startsWith('Failed to pull image');
  const { waitingMessage } = container;
  const isVague = container.waitingReason === 'ImagePullBackOff';
  const message = (isVague && inquiry.warningsAbout(pod).find(isAnswer)?.message) || waitingMessage;
  // Each layer of the runtime repeats the image's name before the reason.
  return message?.replace(/^.*(?:rpc error: code = \w+ desc = |failed to resolve reference "[^"]*": )/s, '');
}

function imageTrouble(pod: Pod, fault: ContainerFault, inquiry: Inquiry): Trouble {
  const { name, waitingReason } = fault.container;
  const image = pod.spec.containers.find((each) => each.name === name)?.image;
  const message = pullMessage(pod, fault, inquiry);
  const isDenied = /unauthorized|denied|forbidden|authoriz|credentials|\b40[13]\b/i.test(message ?? '');
  return {
    verdict: 'FAILING',
    state: 'unable to pull an image',
    detail: `${image ?? `container ${name}`} is in ${waitingReason}${message ? `: ${quoted(message)}` : ''}`,
    topic: 'IMAGE',
    cause: isDenied ? missingReference(pod, ['pull'], inquiry) : undefined,
    remedy: isDenied
      ? 'Check the pull secret, and that the repository exists.'
      : "Check the image's name and tag, then the registry.",
  };
}

function configTrouble(pod: Pod, fault: ContainerFault, inquiry: Inquiry): Trouble {
  const message = fault.container.waitingMessage ?? '';
  return {
    verdict: 'FAILING',
    state: 'unable to create a container',
    detail: detailOf(fault),
    topic: 'CONFIG',
    remedy: `Mend what the message names in the pod's template, or in the ConfigMap or Secret that it reads.`,
    ...referenceNamedIn(message, pod, ['env'], inquiry),
  };
}

const TROUBLES: Readonly<Record<ContainerFault['type'], typeof crashTrouble>> = {
  OOM: memoryTrouble,
  CRASH: crashTrouble,
  IMAGE: imageTrouble,
  CONFIG: configTrouble,
};

/** Of a running pod with a container that ended with code 0: a server must not, and a run's sidecars must follow. */
export function cleanExitTrouble(pod: Pod, inquiry: Inquiry): Trouble | undefined {
  const container = pod.containers.find(({ init, terminated }) => !init && terminated?.exitCode === 0);
  if (!container) return undefined;
  if (!isBatch(pod)) return containerTrouble(pod, { type: 'CRASH', container }, inquiry);
  const others = pod.containers.filter(({ init, running }) => !init && running).map(({ name }) => name);
  // The containers of a pipeline's pod are steps, and end one by one.
  if (pod.owner?.kind !== 'Job') return { verdict: 'CHANGING', state: 'part of the way through its containers' };
  return {
    verdict: inquiry.verdictOnWaiting(container.terminated?.finishedAtMs ?? pod.timeMs),
    state: 'not finishing',
    detail: `container ${container.name} has ended${others.length > 0 ? `, and ${listOf(others)} ${plural(others.length, 'runs', 'run')} on` : ''}`,
    topic: 'CRASH',
    remedy: 'A sidecar ends with its pod only if it is an init container with restartPolicy Always.',
  };
}

export function containerTrouble(pod: Pod, fault: ContainerFault, inquiry: Inquiry): Trouble {
  return { container: fault.container.name, ...TROUBLES[fault.type](pod, fault, inquiry) };
}
