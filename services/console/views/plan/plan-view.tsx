import type { VNode } from 'preact';
import { NodeChoicesDocument } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { useSession } from '../../timeline/session.js';
import { Choice } from '../../ui/controls.js';
import { Page } from '../../ui/parts.js';
import { Empty, Loaded } from '../../ui/states.js';
import { NodePicker, type PickedNode } from './node-picker.js';
import { Drain, Rebalance } from './plans.js';
import { Resilience } from './resilience.js';
import { WhatIf } from './what-if.js';

const MODES = {
  resilience: 'Weak spots',
  lose: 'Lose nodes',
  kubectl: 'kubectl drain',
  drain: 'Safe drain',
  rebalance: 'Rebalance',
} as const;

type Mode = keyof typeof MODES;

const LEADS: Readonly<Record<Mode, string>> = {
  resilience: 'What the loss of each zone or node would take down.',
  lose: 'What would happen if these nodes failed together.',
  kubectl: 'What a plain kubectl drain of these nodes, one after another, would do.',
  drain: 'A way to take nodes out in which no workload loses all its ready pods.',
  rebalance: 'Moves that mend broken rules, concentration and overload.',
};

function WithNodes({ mode }: { mode: Exclude<Mode, 'rebalance'> }): VNode {
  const { atMoment, place } = useSession();
  const query = useQuery(NodeChoicesDocument, atMoment.variables, atMoment.refresh);
  const outcome = (picked: PickedNode[]): VNode => {
    if (picked.length > 0)
      return mode === 'drain' ? <Drain nodes={picked} /> : <WhatIf nodes={picked} isLoss={mode === 'lose'} />;
    return (
      <div class="card">
        <Empty icon="plan" title="Pick the nodes">
          This is a simulation. Nothing in the cluster changes.
        </Empty>
      </div>
    );
  };
  return (
    <Loaded query={query}>
      {({ cluster: { map } }): VNode => {
        if (mode === 'resilience') return <Resilience nodes={map.nodes} />;
        const byName = new Map(map.nodes.map((node) => [node.name, node]));
        const picked = (place.nodes?.split(',') ?? []).flatMap((name) => byName.get(name) ?? []);
        return (
          <div class="split narrow">
            <NodePicker nodes={map.nodes} picked={picked.map(({ name }) => name)} />
            <div key={mode} class="stack">
              {outcome(picked)}
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

export function PlanView(): VNode {
  const { plan } = useSession().place;
  const mode = plan && Object.hasOwn(MODES, plan) ? (plan as Mode) : 'resilience';
  return (
    <Page title="Plan" lead={LEADS[mode]} tools={<Choice label="Question" name="plan" value={mode} options={MODES} />}>
      {mode === 'rebalance' ? <Rebalance /> : <WithNodes mode={mode} />}
    </Page>
  );
}
