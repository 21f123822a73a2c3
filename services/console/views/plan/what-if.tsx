import type { VNode } from 'preact';
import { type Step, WhatIfDocument, type WhatIfQuery } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { nameOf, shellWord } from '../../format.js';
import { useSession } from '../../timeline/session.js';
import { TOPOLOGY_KEYS } from '../../ui/choices.js';
import { TwinCommand } from '../../ui/commands.js';
import { Link, RefLink } from '../../ui/links.js';
import { Badge, Card, Stat } from '../../ui/parts.js';
import { Caveats, Loaded } from '../../ui/states.js';
import type { PickedNode } from './node-picker.js';
import { BeforeAndAfter, Moves, Obstacles } from './outcome.js';

function Simulation({ answer: { map, whatIf }, flags }: { answer: WhatIfQuery['cluster']; flags: string }): VNode {
  const { place } = useSession();
  const moves = whatIf.steps.flatMap((step) => step.moves);
  const blocked = whatIf.steps.flatMap((step) => step.blocked);
  const outages = [
    ...new Map(whatIf.steps.flatMap((step) => step.outages).map((ref) => [`${ref.kind} ${nameOf(ref)}`, ref])),
  ];
  const stranded = moves.filter(({ to }) => !to).length;
  const rollouts = whatIf.steps.flatMap((step) => step.rollouts);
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
        tools={place.plan === 'kubectl' && <Link to={{ plan: 'drain' }}>Plan a safe drain instead</Link>}
      >
        {whatIf.steps.map(({ summary }) => (
          <p key={summary} class="summary">
            {summary}
          </p>
        ))}
        {rollouts.map(({ workload, complete, summary }) => (
          <p key={`${workload.kind} ${nameOf(workload)}`}>
            <Badge tone={complete ? 'good' : 'critical'}>{complete ? 'Rolls out' : 'Stalls'}</Badge> {summary}
          </p>
        ))}
        {outages.length > 0 && <h3>No ready pod until replacements start</h3>}
        <p class="chips">
          {outages.map(([key, ref]) => (
            <RefLink key={key} to={ref} withKind />
          ))}
        </p>
        <h3>The same check for a pipeline</h3>
        <TwinCommand text={`twin what-if ${flags} --fail-on outage,blocked,unschedulable`} />
      </Card>
      <Obstacles title="What blocks" tone="warning" obstacles={blocked} />
      <Obstacles title="Work that is lost" tone="warning" obstacles={whatIf.steps.flatMap((step) => step.lostWork)} />
      <BeforeAndAfter before={map} after={whatIf.after.map} />
      <Moves moves={moves} />
      <Caveats caveats={whatIf.caveats} />
    </div>
  );
}

/** `flags` say the same as `steps`, to `twin what-if`. */
export function WhatIf({ steps, flags }: { steps: Step[]; flags: string }): VNode {
  const { atMoment } = useSession();
  const query = useQuery(WhatIfDocument, { ...atMoment.variables, steps, basis: 'REQUESTS' }, atMoment.refresh);
  return <Loaded query={query}>{({ cluster }): VNode => <Simulation answer={cluster} flags={flags} />}</Loaded>;
}

export function LoseNodes({ nodes }: { nodes: readonly PickedNode[] }): VNode {
  const loseNodes = `${TOPOLOGY_KEYS.node} in (${nodes.map(({ hostname, name }) => hostname ?? name).join(',')})`;
  return <WhatIf steps={[{ loseNodes }]} flags={`--lose ${shellWord(loseNodes)}`} />;
}

export function KubectlDrain({ nodes }: { nodes: readonly PickedNode[] }): VNode {
  const flags = nodes.map(({ name }) => `--drain ${shellWord(name)}`).join(' ');
  return <WhatIf steps={nodes.map(({ name }) => ({ drain: name }))} flags={flags} />;
}
