import type { ComponentChildren, VNode } from 'preact';
import { DrainPlanDocument, RebalancePlanDocument, type RebalancePlanQuery } from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { formatPercent, shellWord } from '../../format.js';
import { useSession } from '../../timeline/session.js';
import { BasisChoice, basisOf } from '../../ui/choices.js';
import { Choice } from '../../ui/controls.js';
import { Card, Stat, Table } from '../../ui/parts.js';
import { Caveats, Empty, Loaded, Note } from '../../ui/states.js';
import type { PickedNode } from './node-picker.js';
import { BeforeAndAfter, highestLoadOf, Moves, Obstacles, TwinCommand } from './outcome.js';

const MAX_LOADS = { '0.7': '70%', '0.8': '80%', '0.9': '90%' } as const;
const DEFAULT_MAX_LOAD = 0.8;

function Apply({ words }: { words: readonly string[] }): VNode {
  const { place } = useSession();
  return (
    <Card title="Apply it">
      <TwinCommand words={[...words, '--apply']} />
      <p class="faint">
        The console changes nothing. The command plans again for the cluster as it is then, and acts with your own
        kubeconfig.
      </p>
      {place.at && <Note tone="warning">This plan is for a moment in the past, so the command’s may differ.</Note>}
    </Card>
  );
}

function Plan({
  answer: { map, plan },
  words,
}: {
  answer: RebalancePlanQuery['cluster'];
  words: readonly string[];
}): VNode {
  const { actions, moves, unresolved, after, caveats } = plan;
  return (
    <div class="stack">
      <dl class="stats">
        <Stat label="Moves">{moves.length}</Stat>
        <Stat label="Highest load" detail={`from ${formatPercent(highestLoadOf(map))}`}>
          {formatPercent(highestLoadOf(after.map))}
        </Stat>
        <Stat label="Left unresolved" tone={unresolved.length > 0 ? 'warning' : undefined}>
          {unresolved.length}
        </Stat>
      </dl>

      {actions.length === 0 && unresolved.length === 0 && (
        <div class="card">
          <Empty icon="check" tone="good" title="Nothing needs to move" />
        </div>
      )}
      <Obstacles title="What blocks" obstacles={unresolved} />
      <BeforeAndAfter before={map} after={after.map} />
      {actions.length > 0 && <Apply words={words} />}
      <Moves moves={moves} />
      {actions.length > 0 && (
        <Card title="In order" tools={<small>The actions of one wave may run side by side.</small>}>
          <Table columns={['Wave', 'Action']} rows={actions}>
            {({ wave, summary }, index): ComponentChildren[] => [
              wave === actions[index - 1]?.wave ? '' : wave,
              summary,
            ]}
          </Table>
        </Card>
      )}
      <Caveats caveats={caveats} />
    </div>
  );
}

export function Drain({ nodes }: { nodes: readonly PickedNode[] }): VNode {
  const { atMoment, place } = useSession();
  const names = nodes.map(({ name }) => name);
  const comeBack = place.afterwards === 'back';
  const query = useQuery(
    DrainPlanDocument,
    { ...atMoment.variables, nodes: names, comeBack, basis: 'REQUESTS' },
    atMoment.refresh,
  );
  const words = ['drain', ...names.map(shellWord), ...(comeBack ? [`--run './maintain "$NODE_NAME"'`] : [])];
  return (
    <>
      <div class="tools options">
        <span>Afterwards the nodes</span>
        <Choice
          label="Afterwards"
          name="afterwards"
          value={comeBack ? 'back' : 'out'}
          options={{ out: 'Stay out', back: 'Come back' }}
        />
      </div>
      <Loaded query={query}>{({ cluster }): VNode => <Plan answer={cluster} words={words} />}</Loaded>
    </>
  );
}

export function Rebalance(): VNode {
  const { atMoment, place } = useSession();
  const basis = basisOf(place);
  const maxLoad = Number(place.maxLoad) || DEFAULT_MAX_LOAD;
  const query = useQuery(RebalancePlanDocument, { ...atMoment.variables, basis, maxLoad }, atMoment.refresh);
  const words = [
    'rebalance',
    ...(basis === 'USAGE' ? ['--basis', 'usage'] : []),
    ...(maxLoad === DEFAULT_MAX_LOAD ? [] : ['--max-load', String(maxLoad)]),
  ];
  return (
    <>
      <div class="tools options">
        <span>No node above</span>
        <Choice label="Highest load" name="maxLoad" value={String(maxLoad)} options={MAX_LOADS} />
        <BasisChoice />
      </div>
      <Loaded query={query}>{({ cluster }): VNode => <Plan answer={cluster} words={words} />}</Loaded>
    </>
  );
}
