import type { VNode } from 'preact';
import { NodeChoicesDocument } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { useSession } from '../../timeline/session.js';
import { Choice } from '../../ui/controls.js';
import { Page } from '../../ui/parts.js';
import { Empty, Loaded } from '../../ui/states.js';
import { ApplyManifest } from './manifest.js';
import { NodePicker, type PickedNode } from './node-picker.js';
import { Consolidate, Drain, Rebalance } from './plans.js';
import { Resilience } from './resilience.js';
import { KubectlDrain, LoseNodes } from './what-if.js';

const MODES = {
  resilience: 'Weak spots',
  lose: 'Lose nodes',
  kubectl: 'kubectl drain',
  apply: 'kubectl apply',
  drain: 'Safe drain',
  rebalance: 'Rebalance',
  consolidate: 'Consolidate',
} as const;

type Mode = keyof typeof MODES;

const LEADS: Readonly<Record<Mode, string>> = {
  resilience: 'What the loss of each zone or node would take down.',
  lose: 'What would happen if these nodes failed together.',
  kubectl: 'What a plain kubectl drain of these nodes, one after another, would do.',
  drain: 'A way to take nodes out in which no workload loses all its ready pods.',
  rebalance: 'Moves that mend broken rules, concentration and overload.',
  apply: 'What applying a manifest would do.',
  consolidate: 'The most nodes that can be given up.',
};

const OF_PICKED_NODES = { lose: LoseNodes, kubectl: KubectlDrain, drain: Drain } as const;

function WithNodes({ mode }: { mode: keyof typeof OF_PICKED_NODES | 'resilience' }): VNode {
  const { atMoment, place } = useSession();
  const query = useQuery(NodeChoicesDocument, atMoment.variables, atMoment.refresh);
  const outcome = (picked: PickedNode[]): VNode => {
    const Answer = mode !== 'resilience' && picked.length > 0 && OF_PICKED_NODES[mode];
    if (Answer) return <Answer nodes={picked} />;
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

function Question({ mode }: { mode: Mode }): VNode {
  if (mode === 'rebalance') return <Rebalance />;
  if (mode === 'consolidate') return <Consolidate />;
  return mode === 'apply' ? <ApplyManifest /> : <WithNodes mode={mode} />;
}

export function PlanView(): VNode {
  const { plan } = useSession().place;
  const mode = plan && Object.hasOwn(MODES, plan) ? (plan as Mode) : 'resilience';
  return (
    <Page title="Plan" lead={LEADS[mode]} tools={<Choice label="Question" name="plan" value={mode} options={MODES} />}>
      <Question mode={mode} />
    </Page>
  );
}
