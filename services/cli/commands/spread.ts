import type { PodGroup } from '../../analysis/index.js';
import {
  countOf,
  formatPercent,
  HOSTNAME_LABEL,
  kindNamed,
  labelValue,
  REGION_LABEL,
  ZONE_LABEL,
} from '../../kube/index.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { SpreadNowDocument, type SpreadNowQuery } from '../generated/operations.js';
import { option, toggle } from '../option.js';
import { printResult } from '../output.js';
import { text } from '../parsers.js';
import { NAMESPACE, READING_OPTIONS, SELECTOR, SINCE, withTwin } from '../reading.js';
import { describePast, MOST_DOMAINS_SHOWN, pastOf } from '../spread-past.js';
import { table } from '../terminal.js';

const SHORT_KEYS = { node: HOSTNAME_LABEL, zone: ZONE_LABEL, region: REGION_LABEL };

function groupOf(operand: string | undefined, namespace: string, selector: string | undefined): PodGroup {
  if (operand === undefined) return { namespace, selector };
  if (selector !== undefined) throw new UsageError('Give a workload or a Service, or --selector, but not both.');
  const [, kind = '', name] = /^([^/]*)\/(.*)$/s.exec(operand) ?? [];
  return kindNamed(kind) === 'Service' ? { namespace, service: name } : { namespace, workload: operand };
}

function describeSpread(spread: SpreadNowQuery['cluster']['spread']): string {
  const { topologyKey, domains, pods, ready, skew, maxShare, podsOutsideDomains, caveats } = spread;
  const shown = domains.length > MOST_DOMAINS_SHOWN ? domains.filter((domain) => domain.pods > 0) : domains;
  const rows = table(shown, {
    DOMAIN: (domain) => domain.name,
    PODS: (domain) => domain.pods,
    READY: (domain) => domain.ready,
    ELIGIBLE: (domain) => domain.eligible,
  });
  const lines = shown.length > 0 ? [rows] : [];
  if (shown.length < domains.length) lines.push(`and ${countOf(domains.length - shown.length, 'empty domain')}`);
  const balance = maxShare > 0 ? ` Skew ${skew}; the fullest domain holds ${formatPercent(maxShare)}.` : '';
  const outside = podsOutsideDomains > 0 ? ` ${podsOutsideDomains} on nodes without the label ${topologyKey}.` : '';
  return [
    ...lines,
    ...(lines.length > 0 ? [''] : []),
    `${countOf(pods, 'pod')}, ${ready} ready.${balance}${outside}`,
    ...caveats.map((caveat) => `Caveat: ${caveat}`),
  ].join('\n');
}

const command: Command = defineCommand({
  description:
    'Show how the pods of a workload, a Service, a selector or a namespace are spread over nodes or zones, and how ' +
    'they came to be.',
  operands: { '[group]': 'deploy/web, svc/web or a name alone; without it, the namespace or --selector' },
  options: {
    namespace: NAMESPACE,
    selector: SELECTOR,
    by: option('--by <key>', 'node, zone, region or any node label', text, 'node'),
    history: toggle('--history', 'show every change with its cause, concentrations and outages; --since implies it'),
    since: SINCE,
    ...READING_OPTIONS,
  },
  examples: {
    'Where the replicas are': 'twin spread deploy/checkout -n shop',
    'A Service by zone': 'twin spread svc/frontend -n web --by zone',
    'How they got there': 'twin spread deploy/checkout -n shop --history',
  },
  async run(invocation): Promise<void> {
    const { namespace = 'default', selector, by, history, since, output } = invocation.options;
    const asked = {
      of: groupOf(invocation.operands[0], namespace, selector),
      topologyKey: labelValue(SHORT_KEYS, by) ?? by,
    };
    await withTwin(invocation, async (twin) => {
      if (history || since)
        return printResult(output, await pastOf(twin, { ...asked, since }, output === 'table'), describePast);
      const { cluster } = await twin.query(SpreadNowDocument, asked);
      return printResult(output, cluster.spread, describeSpread);
    });
  },
});

export default command;
