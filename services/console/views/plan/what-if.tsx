import type { VNode } from 'preact';
import { type Step, WhatIfDocument, type WhatIfQuery } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { nameOf, shellWord } from '../../format.js';
import { useSession } from '../../timeline/session.js';
import { TOPOLOGY_KEYS } from '../../ui/choices.js';
import { Link, RefLink } from '../../ui/links.js';
import { Card, Stat } from '../../ui/parts.js';
import { Caveats, Loaded } from '../../ui/states.js';
import type { PickedNode } from './node-picker.js';
import { BeforeAndAfter, Moves, Obstacles, TwinCommand } from './outcome.js';

function Simulation({
  answer: { map, whatIf },
  steps,
}: {
  answer: WhatIfQuery['cluster'];
  steps: readonly Step[];
}): VNode {
  const moves = whatIf.steps.flatMap((step) => step.moves);
  const blocked = whatIf.steps.flatMap((step) => step.blocked);
  const outages = [
    ...new Map(whatIf.steps.flatMap((step) => step.outages).map((ref) => [`${ref.kind} ${nameOf(ref)}`, ref])),
  ];
  const stranded = moves.filter(({ to }) => !to).length;
  const flags = steps.map(({ drain, loseNodes }) =>
    drain ? `--drain ${shellWord(drain)}` : `--lose ${shellWord(loseNodes ?? '')}`,
  );
  return (
    <div class="stack">
      <dl class="stats">
        <Stat label="Workloads down" tone={outages.length > 0 ? 'critical' : undefined}>
          {outages.length}
        </Stat>
        <Stat label="Pods moved">{moves.length - stranded}</Stat>
        <Stat label="Pods with nowhere to go" tone={stranded > 0 ? 'warning' : undefined}>
          {stranded}
        </Stat>
        <Stat label="Blocked" tone={blocked.length > 0 ? 'warning' : undefined}>
          {blocked.length}
        </Stat>
      </dl>
      <Card
        title="What would happen"
        tools={steps[0]?.drain && <Link to={{ plan: 'drain' }}>Plan a safe drain instead</Link>}
      >
        {whatIf.steps.map(({ summary }) => (
          <p key={summary} class="summary">
            {summary}
          </p>
        ))}
        {outages.length > 0 && <h3>No ready pod until replacements start</h3>}
        <p class="chips">
          {outages.map(([key, ref]) => (
            <RefLink key={key} to={ref} withKind />
          ))}
        </p>
        <h3>The same check for a pipeline</h3>
        <TwinCommand words={['what-if', ...flags, '--fail-on outage,blocked,unschedulable']} />
      </Card>
      <Obstacles title="What blocks" obstacles={blocked} />
      <BeforeAndAfter before={map} after={whatIf.after.map} />
      <Moves moves={moves} />
      <Caveats caveats={whatIf.caveats} />
    </div>
  );
}

export function WhatIf({ nodes, isLoss }: { nodes: readonly PickedNode[]; isLoss: boolean }): VNode {
  const { atMoment } = useSession();
  const steps: Step[] = isLoss
    ? [{ loseNodes: `${TOPOLOGY_KEYS.node} in (${nodes.map(({ hostname, name }) => hostname ?? name).join(',')})` }]
    : nodes.map(({ name }) => ({ drain: name }));
  const query = useQuery(WhatIfDocument, { ...atMoment.variables, steps, basis: 'REQUESTS' }, atMoment.refresh);
  return <Loaded query={query}>{({ cluster }): VNode => <Simulation answer={cluster} steps={steps} />}</Loaded>;
}
