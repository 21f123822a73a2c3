import { type Backend, countOf, type Ingress, listOf, type Ref } from '../../../kube/index.js';
import { plural, titleOf } from '../../words.js';
import { type Assessment, assessed, type Concern, worstFirst } from '../assessment.js';
import type { Inquiry } from '../inquiry.js';

/** The AWS controller reads the backend of such a rule from an annotation. */
const ANNOTATED_PORT = 'use-annotation';

function ownConcern(subject: Ingress, fields: RegExp, reason: string): Concern {
  return { subject, tie: 'TOUCHES', fields, reason };
}

function assessBackend(ingress: Ingress, { serviceName, port }: Backend, inquiry: Inquiry): Assessment {
  const ref = { kind: 'Service', namespace: ingress.namespace, name: serviceName };
  const service = inquiry.state.get('Service', ref.namespace, ref.name);
  const rules = ownConcern(ingress, /^spec\.(rules|defaultBackend|backend)/, 'It set where the Ingress sends traffic.');
  if (!service) {
    const absent = inquiry.assess(ref);
    return {
      ...absent,
      concerns: [
        ...(absent.concerns ?? []),
        { ...rules, fits: ({ type }) => type !== 'ADDED' || absent.verdict !== 'GONE' },
      ],
    };
  }
  const { ports = [] } = service;
  if (port === undefined || service.externalName || ports.some((each) => each.port === port || each.name === port))
    return inquiry.assess(ref);
  const offered = ports.map(({ name, port: number }) => (name ? `${name} (${number})` : `${number}`));
  return assessed(
    service,
    'FAILING',
    `it asks for port ${port} of ${titleOf(service)}, which has ${offered.length > 0 ? `only ${listOf(offered)}` : 'none'}`,
    {
      concerns: [
        rules,
        {
          subject: service,
          tie: 'TOUCHES',
          fields: /^spec\.ports/,
          reason: 'It set the ports that the Service offers.',
        },
      ],
      remedy: "Make the port of the Ingress's backend and the Service's port agree.",
    },
  );
}

/** Many controllers answer to a class that has no object, so its absence counts only beside others, or after a deletion. */
function missingClass({ className }: Ingress, inquiry: Inquiry): Ref[] {
  const ref = { kind: 'IngressClass', name: className ?? '' };
  const isTelling = inquiry.state.list('IngressClass').length > 0 || inquiry.history.lastSeen(ref) !== undefined;
  return className && isTelling && inquiry.isMissing(ref) ? [ref] : [];
}

export function assessIngress(ingress: Ingress, inquiry: Inquiry): Assessment {
  const { namespace, secretNames } = ingress;
  const title = titleOf(ingress);
  const secrets = secretNames
    .map((name) => ({ kind: 'Secret', namespace, name }))
    .filter((ref) => inquiry.isMissing(ref));
  const lacking = [...missingClass(ingress, inquiry), ...secrets].map((ref): Assessment => {
    const absent = inquiry.assess(ref);
    return {
      ...absent,
      concerns: [
        ...(absent.concerns ?? []),
        ownConcern(ingress, ref.kind === 'Secret' ? /^spec\.tls/ : /ClassName$/, 'It names what is missing.'),
      ],
    };
  });
  const backends = ingress.backends
    .filter(({ port }) => port !== ANNOTATED_PORT)
    .map((backend) => assessBackend(ingress, backend, inquiry));
  const [worst] = [...backends, ...lacking].sort(worstFirst);
  const checked = [
    'the Services and ports that it names, and their pods',
    'its class and certificates, where those are recorded',
  ];
  const caveats = ['The twin does not see the ingress controller route a request.'];
  if (!worst) return assessed(ingress, 'UNKNOWN', `${title} names no Service`);
  if (worst.verdict === 'HEALTHY') {
    const aside =
      backends.find(({ verdict }) => verdict === 'IDLE')?.says ?? backends.find((each) => each.aside)?.aside;
    const serving = backends.filter(({ verdict }) => verdict === 'HEALTHY').length;
    const share = serving < backends.length ? `of which ${serving} ${plural(serving, 'has', 'have')}` : 'with';
    return assessed(
      ingress,
      'HEALTHY',
      `${title} leads to ${countOf(backends.length, 'backend')}, ${share} ready pods`,
      {
        checked,
        caveats,
        aside,
      },
    );
  }
  const verdict = worst.verdict === 'GONE' ? 'FAILING' : worst.verdict;
  const says =
    verdict === 'UNKNOWN'
      ? 'has a backend of which the record cannot tell'
      : `cannot serve ${backends.length > 1 ? 'all ' : ''}its traffic`;
  return assessed(ingress, verdict, `${title} ${says}`, { cause: worst, checked });
}
