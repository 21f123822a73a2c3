import {
  type Change,
  type Controller,
  countOf,
  formatSelector,
  isActive,
  isReady,
  listOf,
  type Pod,
  type PodSpec,
  type PortId,
  podsMatching,
  type Ref,
  type Selector,
  type Service,
} from '../../../kube/index.js';
import { nodeDoubt } from '../../health/node-doubt.js';
import { kubectlOn, plural, quoted, titleOf } from '../../words.js';
import { type Assessment, assessed, type Concern, worstFirst } from '../assessment.js';
import { declares, endpointsOf, undeclaredTargets } from '../endpoints.js';
import type { Inquiry } from '../inquiry.js';
import { absenceOfPods, workloadsSelected } from '../selection.js';

const MOST_WORKLOADS = 20;

function portText(target: PortId): string {
  return typeof target === 'number' ? `port ${target}` : `the port named ${target}`;
}

function mismatchText(target: PortId, specs: readonly PodSpec[]): string {
  const declared = new Set(
    specs.flatMap(({ ports = [] }) => ports.map(({ name, port }) => (name ? `${name} (${port})` : `${port}`))),
  );
  return `it sends traffic to ${portText(target)}, and its pods declare ${declared.size > 0 ? `only ${listOf([...declared])}` : 'none'}`;
}

/** A port that may lead nowhere. Of pods that declare no port at all, a number tells nothing. */
function portDoubt(service: Service, pods: readonly Pod[]): string | undefined {
  const specs = [...new Set(pods.map(({ spec }) => spec))];
  const target = undeclaredTargets(service, specs).find(
    (each) => typeof each === 'string' || specs.some(({ ports }) => ports?.length),
  );
  return target === undefined ? undefined : mismatchText(target, specs);
}

/** The edits after which a target port is declared no more: of the Service's ports or selector, or of the pods' ports. */
function portConcerns(
  service: Service,
  target: PortId,
  specs: readonly PodSpec[],
  workloads: readonly Ref[],
): Concern[] {
  const movedOff = ({ type, before }: Change): boolean =>
    type === 'ADDED'
      ? typeof target === 'string'
      : before !== undefined && undeclaredTargets(before as Service, specs).length === 0;
  const dropped = ({ before, model }: Change): boolean => {
    const [had, has] = [before, model]
      .map((each) => (each as Controller | undefined)?.template?.spec)
      .map((spec) => spec && declares(spec, target));
    return had === true && !has;
  };
  return [
    {
      subject: service,
      tie: 'DECIDES',
      fields: /^spec\.ports/,
      fits: movedOff,
      reason: 'It set the port that traffic goes to.',
    },
    ...workloads.map(
      (subject): Concern => ({
        subject,
        tie: 'DECIDES',
        fields: /\.ports\b/,
        fits: dropped,
        reason: `Until then its pods declared ${portText(target)}.`,
      }),
    ),
  ];
}

function wasBrokenByEdit(concerns: readonly Concern[], { history }: Inquiry): boolean {
  return concerns.some(({ subject, fields, fits }) =>
    history
      .editsOf(subject, { newestFirst: true, limit: 20 })
      .filter((edit) => edit.fields.some(({ path }) => fields?.test(path)))
      .slice(0, 1)
      .flatMap(({ sequence }) => history.change(sequence) ?? [])
      .some((change) => fits?.(change)),
  );
}

/** A port that leads nowhere although pods are ready. */
function portFault(
  service: Service,
  pods: readonly Pod[],
  workloads: readonly Ref[],
  inquiry: Inquiry,
): Assessment | undefined {
  const specs = [...new Set(pods.map(({ spec }) => spec))];
  const undeclared = undeclaredTargets(service, specs);
  for (const target of undeclared) {
    const concerns = portConcerns(service, target, specs, workloads);
    // Charts often name a port, as for metrics, that only some settings open.
    const isOnlyWay =
      typeof target === 'string' &&
      service.ports?.every((each) => typeof each.target === 'string' && undeclared.includes(each.target));
    if (!isOnlyWay && !wasBrokenByEdit(concerns, inquiry)) continue;
    return assessed(service, 'FAILING', mismatchText(target, specs), {
      concerns: [...concerns, selectorConcern(service)],
      remedy: "Make the Service's targetPort and the container's port agree.",
      caveats: typeof target === 'number' ? ['A container can listen on a port that it does not declare.'] : [],
    });
  }
  return undefined;
}

function selectorConcern(subject: Service): Concern {
  return { subject, tie: 'TOUCHES', fields: /^spec\.selector/, reason: 'It set which pods the Service selects.' };
}

function selectsNothing(service: Service, selector: Selector, inquiry: Inquiry): Assessment {
  const { aside, concerns = [], ...absence } = absenceOfPods(service.namespace ?? '', selector, inquiry);
  const says = `its selector ${formatSelector(selector)} matches no pod${aside && !absence.cause ? `: ${aside}` : ''}`;
  return assessed(service, 'FAILING', says, {
    ...absence,
    concerns: [
      ...concerns,
      { ...selectorConcern(service), fits: ({ type }) => type !== 'ADDED' || concerns.length === 0 },
    ],
    remedy: "Make the Service's selector and the pods' labels agree.",
  });
}

function addressFault(service: Service, inquiry: Inquiry): Assessment | undefined {
  if (!service.awaitsAddress) return undefined;
  const [complaint] = inquiry.warningsAbout(service);
  const verdict = complaint ? 'FAILING' : inquiry.verdictOnWaiting(service.timeMs);
  return assessed(
    service,
    verdict,
    `its load balancer has no address${complaint ? ` (${quoted(complaint.message)})` : ''}`,
    {
      concerns: [
        {
          subject: service,
          tie: 'TOUCHES',
          fields: /^spec\.(type|loadBalancer)|^metadata\.annotations/,
          reason: 'It set which load balancer is asked for.',
        },
      ],
      remedy: `Check the controller that makes load balancers: ${kubectlOn('describe', service)}.`,
    },
  );
}

export function assessService(service: Service, inquiry: Inquiry): Assessment {
  const { state } = inquiry;
  const { selector, externalName, namespace = '' } = service;
  const title = titleOf(service);
  if (externalName)
    return assessed(service, 'UNKNOWN', `${title} is another name for ${externalName}, which the twin cannot see`);
  if (!selector) return assessed(service, 'UNKNOWN', `${title} has no selector, so something else keeps its endpoints`);
  if (!state.covers('Pod'))
    return assessed(service, 'UNKNOWN', `${title} selects ${formatSelector(selector)}, and pods are not in the record`);
  const checked = ['that its selector matches ready pods', 'that they declare the ports that it names'];
  const workloads = workloadsSelected(state, namespace, selector).slice(0, MOST_WORKLOADS);
  const behind = workloads.map((ref) => inquiry.assess(ref)).sort(worstFirst);
  // A Service that publishes unready pods has endpoints when none of them serves.
  const endpoints = endpointsOf(state, service)
    .list()
    .filter((pod) => isReady(pod) && nodeDoubt(state, pod.nodeName ?? '')?.reason !== 'SILENT');
  const [worst] = behind;
  if (endpoints.length > 0) {
    const cause = portFault(service, endpoints, workloads, inquiry) ?? addressFault(service, inquiry);
    const count = `${countOf(endpoints.length, 'ready pod')}`;
    const aside = worst?.verdict === 'FAILING' ? worst.says : portDoubt(service, endpoints);
    if (!cause) return assessed(service, 'HEALTHY', `${title} has ${count} behind it`, { checked, aside });
    return assessed(
      service,
      cause.verdict,
      `${title} cannot pass all traffic to the ${count} that ${plural(endpoints.length, 'is', 'are')} behind it`,
      { cause, checked },
    );
  }
  const hasPods = podsMatching(state, namespace, selector).where(isActive).size > 0;
  if (!worst || (worst.verdict === 'HEALTHY' && !hasPods))
    return assessed(service, 'FAILING', `${title} has no endpoints`, {
      cause: selectsNothing(service, selector, inquiry),
      checked,
    });
  // It may have been pointed at pods that were never meant to serve.
  const concerns: Concern[] = [
    { ...selectorConcern(service), tie: 'MAY_MATTER', fits: ({ type }) => type === 'MODIFIED' },
  ];
  const verdict = worst.verdict === 'HEALTHY' ? 'UNKNOWN' : worst.verdict;
  return assessed(
    service,
    verdict,
    `${title} has no ${verdict === 'UNKNOWN' ? 'ready pod in the record' : 'usable endpoints'}`,
    {
      cause: worst,
      checked,
      concerns,
    },
  );
}
