import type { ComponentChildren, VNode } from 'preact';
import type { RebalancePlanQuery } from '../../api/generated/operations.js';
import { formatPercent } from '../../format.js';
import { useSession } from '../../timeline/session.js';
import { TwinCommand } from '../../ui/commands.js';
import { Link } from '../../ui/links.js';
import type { Tone } from '../../ui/looks.js';
import { Card, Stat, Table } from '../../ui/parts.js';
import { AllClear, Caveats } from '../../ui/states.js';
import { BeforeAndAfter, highestLoadOf, Moves, Obstacles } from './outcome.js';

function Apply({ command }: { command: string }): VNode {
  if (useSession().place.at)
    return (
      <Card title="The same plan in a terminal" tools={<Link to={{ at: undefined }}>Plan for the present</Link>}>
        <TwinCommand text={command} />
        <p class="faint">This plan is for a moment in the past. Only one for the present can be applied.</p>
      </Card>
    );
  return (
    <Card title="Apply it">
      <TwinCommand text={`${command} --apply`} />
      <p class="faint">
        The console changes nothing. The command plans again for the cluster as it is then, and acts with your own
        kubeconfig.
      </p>
    </Card>
  );
}

interface PlanReportProps {
  readonly answer: RebalancePlanQuery['cluster'];
  /** Quoted for a shell, and without `--apply`. */
  readonly command: string;
  /** What it means, for this kind of plan, that something is left unresolved. */
  readonly unresolvedAs: { readonly title: string; readonly tone?: Tone };
  readonly children?: ComponentChildren;
}

/** All that speaks against a plan comes before the command that applies it. */
export function PlanReport({ answer: { map, plan }, command, unresolvedAs, children }: PlanReportProps): VNode {
  const { actions, moves, downtime, lostWork, unresolved, after, caveats } = plan;
  return (
    <div class="stack">
      <Obstacles title="This plan causes downtime" tone="critical" obstacles={downtime} />
      <Obstacles title="This plan loses work" tone="warning" obstacles={lostWork} />
      <dl class="stats">
        {children}
        <Stat label="Moves">{moves.length}</Stat>
        <Stat label="Highest load" detail={`from ${formatPercent(highestLoadOf(map))}`}>
          {formatPercent(highestLoadOf(after.map))}
        </Stat>
      </dl>
      {actions.length === 0 && unresolved.length === 0 && <AllClear title="Nothing needs to move" />}
      <Obstacles {...unresolvedAs} obstacles={unresolved} />
      <Caveats caveats={caveats} />
      {actions.length > 0 && <Apply command={command} />}
      <BeforeAndAfter before={map} after={after.map} />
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
    </div>
  );
}
