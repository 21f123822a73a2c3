import { type Fields, parseQuantity } from '../../../kube/index.js';
import { LineError } from '../errors.js';
import type { Outline } from './outline.js';
import { timeOf } from './words.js';

const KEY_REFERENCE = /^<set to the key '([^']+)' (?:of (config map)|in secret) '([^']+)'> Optional: (\w+)$/;
const SOURCE_REFERENCE = /^(\S+) (ConfigMap|Secret) (?:with prefix \S+ )?Optional: (\w+)$/;
const PORT = /^(\d+)\/(\w+)(?: \((\S+)\))?$/;

function amountsOf(rows: readonly Outline[]): Fields {
  return Object.fromEntries(
    rows.map(({ heading, value, line }) => {
      if (parseQuantity(value) === undefined) throw new LineError(line, 'this amount is not a quantity');
      return [heading, value];
    }),
  );
}

function portsOf(container: Outline): Fields[] {
  const listed = (heading: string): string[] =>
    (container.field(heading) ?? container.field(`${heading}s`))?.split(', ') ?? [];
  const hostPorts = listed('Host Port');
  return listed('Port').flatMap((text, at) => {
    const [, port, protocol, name] = PORT.exec(text) ?? [];
    const hostPort = Number.parseInt(hostPorts[at] ?? '', 10) || undefined;
    return port ? { name, containerPort: Number(port), hostPort, protocol } : [];
  });
}

/** Only references. A literal cannot be told from the further lines of the one before it. */
function environmentOf(container: Outline): Fields {
  const env = container.under('Environment').flatMap(({ heading, value = '' }) => {
    const [, key, isConfigMap, name, optional] = KEY_REFERENCE.exec(value) ?? [];
    const reference = { name, key, optional: optional === 'true' };
    return key ? { name: heading, valueFrom: { [isConfigMap ? 'configMapKeyRef' : 'secretKeyRef']: reference } } : [];
  });
  const envFrom = container.under('Environment Variables from').flatMap(({ text }): Fields | [] => {
    const [, name, kind, optional] = SOURCE_REFERENCE.exec(text) ?? [];
    return name ? { [kind === 'Secret' ? 'secretRef' : 'configMapRef']: { name, optional: optional === 'true' } } : [];
  });
  return { env, envFrom };
}

export function containerSpecOf(container: Outline): Fields {
  return {
    name: container.heading,
    image: container.field('Image'),
    ports: portsOf(container),
    resources: { limits: amountsOf(container.under('Limits')), requests: amountsOf(container.under('Requests')) },
    ...environmentOf(container),
  };
}

function stateOf(state: Outline | undefined): Fields {
  const reason = state?.field('Reason');
  const startedAt = timeOf(state?.field('Started'));
  if (state?.value === 'Running') return { running: { startedAt } };
  if (state?.value === 'Waiting') return { waiting: { reason, message: state.field('Message') } };
  if (state?.value !== 'Terminated') return {};
  const exitCode = Number(state.field('Exit Code'));
  return { terminated: { reason, exitCode, startedAt, finishedAt: timeOf(state.field('Finished')) } };
}

/** A container has no status until a kubelet has reported it. */
export function containerStatusOf(container: Outline): Fields[] {
  if (!container.part('State')) return [];
  const status = {
    name: container.heading,
    state: stateOf(container.part('State')),
    lastState: stateOf(container.part('Last State')),
    ready: container.field('Ready') === 'True',
    restartCount: Number(container.field('Restart Count') ?? 0),
  };
  return [status];
}
