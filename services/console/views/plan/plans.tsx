import type { VNode } from 'preact';
import {
  ConsolidationPlanDocument,
  DrainPlanDocument,
  type RebalanceGoal,
  RebalancePlanDocument,
} from '../../api/generated/operations.js';
import { useQuery } from '../../api/use-query.js';
import { listOf, shellWord } from '../../format.js';
import { go, type Place } from '../../place.js';
import { useSession } from '../../timeline/session.js';
import { BasisChoice, basisOf, TOPOLOGY_KEYS } from '../../ui/choices.js';
import { Choice } from '../../ui/controls.js';
import { Stat } from '../../ui/parts.js';
import { Loaded } from '../../ui/states.js';
import type { PickedNode } from './node-picker.js';
import { PlanReport } from './plan-report.js';

const MAX_LOADS = { '0.7': '70%', '0.8': '80%', '0.9': '90%' } as const;
const DEFAULT_MAX_LOAD = 0.8;
const WITH_PREFERENCES: RebalanceGoal[] = ['RULES', 'SPREAD', 'LOAD', 'PREFERENCES'];

/** What a plan does only with leave, by the name of its option in the API. */
const LEAVES = {
  downtime: { label: 'downtime', flag: '--downtime' },
  localData: { label: 'losing local data', flag: '--local-data' },
  ownerless: { label: 'evicting pods that nothing replaces', flag: '--ownerless' },
  loseWork: { label: 'stopping jobs', flag: '--lose-work' },
} as const;

type Leave = keyof typeof LEAVES;

/** Leaves as options of a query, as flags of a command, and as the checkboxes that give them. */
function leavesOf(
  place: Place,
  offered: readonly Leave[] = Object.keys(LEAVES) as Leave[],
): { options: Partial<Record<Leave, boolean>>; flags: string[]; picker: VNode } {
  const given = offered.filter((leave) => place.allow?.split(',').includes(leave));
  const toggle = (leave: Leave): void =>
    go({ allow: offered.filter((each) => given.includes(each) !== (each === leave)).join(',') });
  return {
    options: Object.fromEntries(given.map((leave) => [leave, true])),
    flags: given.map((leave) => LEAVES[leave].flag),
    picker: (
      <div class="tools options">
        <span>Allow</span>
        {offered.map((leave) => (
          <label key={leave}>
            <input type="checkbox" checked={given.includes(leave)} onChange={(): void => toggle(leave)} />{' '}
            {LEAVES[leave].label}
          </label>
        ))}
      </div>
    ),
  };
}

function maxLoadOf(place: Place): { maxLoad: number; flags: string[]; picker: VNode } {
  const maxLoad = Number(place.maxLoad) || DEFAULT_MAX_LOAD;
  return {
    maxLoad,
    flags: maxLoad === DEFAULT_MAX_LOAD ? [] : [`--max-load ${maxLoad}`],
    picker: (
      <>
        <span>No node above</span>
        <Choice label="Highest load" name="maxLoad" value={String(maxLoad)} options={MAX_LOADS} />
      </>
    ),
  };
}

export function Drain({ nodes }: { nodes: readonly PickedNode[] }): VNode {
  const { atMoment, place } = useSession();
  const names = nodes.map(({ name }) => name);
  const comeBack = place.afterwards === 'back';
  const leaves = leavesOf(place);
  const query = useQuery(
    DrainPlanDocument,
    { ...atMoment.variables, nodes: names, options: { comeBack, ...leaves.options }, basis: 'REQUESTS' },
    atMoment.refresh,
  );
  // With --apply the nodes stay out unless there is something to run. Without it, they come back unless told not to.
  const afterwards = place.at ? (comeBack ? [] : ['--stay-out']) : comeBack ? [`--run './maintain "$NODE_NAME"'`] : [];
  const command = ['twin drain', ...names.map(shellWord), ...afterwards, ...leaves.flags].join(' ');
  const title = names.length === 1 ? 'This drain cannot be done' : 'This drain cannot be done in full';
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
      {leaves.picker}
      <Loaded query={query}>
        {({ cluster }): VNode => (
          <PlanReport answer={cluster} command={command} unresolvedAs={{ title, tone: 'critical' }} />
        )}
      </Loaded>
    </>
  );
}

export function Rebalance(): VNode {
  const { atMoment, place } = useSession();
  const basis = basisOf(place);
  const load = maxLoadOf(place);
  const leaves = leavesOf(place, ['downtime', 'localData']);
  const goals = place.goals === 'preferences' ? WITH_PREFERENCES : undefined;
  const options = { basis, maxLoad: load.maxLoad, goals, ...leaves.options };
  const query = useQuery(RebalancePlanDocument, { ...atMoment.variables, basis, options }, atMoment.refresh);
  const command = [
    'twin rebalance',
    ...(goals ? [`--goals ${goals.join().toLowerCase()}`] : []),
    ...(basis === 'USAGE' ? ['--basis usage'] : []),
    ...load.flags,
    ...leaves.flags,
  ].join(' ');
  return (
    <>
      <div class="tools options">
        {load.picker}
        <BasisChoice />
        <Choice
          label="Goals"
          name="goals"
          value={goals ? 'preferences' : 'rules'}
          options={{ rules: 'Rules only', preferences: 'Rules and preferences' }}
        />
      </div>
      {leaves.picker}
      <Loaded query={query}>
        {({ cluster }): VNode => (
          <PlanReport
            answer={cluster}
            command={command}
            unresolvedAs={{ title: 'What it leaves wrong', tone: 'warning' }}
          />
        )}
      </Loaded>
    </>
  );
}

export function Consolidate(): VNode {
  const { atMoment, place } = useSession();
  const load = maxLoadOf(place);
  const leaves = leavesOf(place);
  const survive = place.survive === 'node' || place.survive === 'zone' ? place.survive : undefined;
  const options = { maxLoad: load.maxLoad, survive: survive && TOPOLOGY_KEYS[survive], ...leaves.options };
  const query = useQuery(
    ConsolidationPlanDocument,
    { ...atMoment.variables, basis: 'REQUESTS', options },
    atMoment.refresh,
  );
  const command = [
    'twin consolidate',
    ...(survive ? [`--survive ${survive}`] : []),
    ...load.flags,
    ...leaves.flags,
  ].join(' ');
  return (
    <>
      <div class="tools options">
        {load.picker}
        <span>Keep room to lose</span>
        <Choice
          label="Keep room to lose"
          name="survive"
          value={survive ?? 'nothing'}
          options={{ nothing: 'Nothing', node: 'A node', zone: 'A zone' }}
        />
      </div>
      {leaves.picker}
      <Loaded query={query}>
        {({ cluster }): VNode => (
          <PlanReport answer={cluster} command={command} unresolvedAs={{ title: 'What holds the other nodes' }}>
            <Stat label="Nodes that can go" detail={listOf(cluster.plan.emptied)}>
              {cluster.plan.emptied.length}
            </Stat>
          </PlanReport>
        )}
      </Loaded>
    </>
  );
}
