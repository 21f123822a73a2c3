import { blindSpots, ignoredPlugins, resilience, schedulerAgreement } from '../../../analysis/index.js';
import { gapCaveats, InputError } from '../../../kube/index.js';
import {
  assumptionsFrom,
  balance,
  consolidationPlan,
  drainPlan,
  nodesToDrain,
  rebalancePlan,
} from '../../../planner/index.js';
import {
  admittedPod,
  briefPlacement,
  DEFAULT_PROFILES,
  evictionOrder,
  requirePod,
  type SchedulerProfiles,
  whatIf,
} from '../../../simulator/index.js';
import type { Context } from '../../context.js';
import { sequenceSince, simulatedView, type View } from '../../view.js';
import type { Resolvers, SimulatedClusterResolvers } from '../generated/schema.js';
import type { Viewed } from '../parents/simulation.js';
import { pastPod, podIn, viewWhereSeen, workloadIn } from '../subjects.js';

function profilesOf({ settings }: Context): SchedulerProfiles {
  return settings.simulation?.profiles ?? DEFAULT_PROFILES;
}

function eachIn<Result>(view: View, results: readonly Result[]): Viewed<Result>[] {
  return results.map((result) => ({ ...result, view }));
}

/** An answer that starts from a moment which the twin did not see says so. */
function answerIn<Result extends { readonly caveats: readonly string[] }>(
  view: View,
  result: Result,
  namespace?: string,
): Viewed<Result> {
  const { history } = view.origin;
  const { timeMs } = history.position;
  return {
    ...result,
    view,
    caveats: [...blindSpots(history, namespace), ...gapCaveats(history, timeMs, timeMs), ...result.caveats],
  };
}

const ofAnyCluster: Pick<SimulatedClusterResolvers, 'balance' | 'placement'> = {
  balance: ({ state }, { basis }) => balance(state, basis),
  placement: (view, { pod, manifest }, context) => {
    if ((pod === undefined) === (manifest === undefined))
      throw new InputError('Give placement either a pod of the cluster or a manifest, and not both.');
    const subject = pod ? requirePod(view.state, pod) : admittedPod(view.state, manifest);
    return answerIn(view, briefPlacement(view.state, subject, profilesOf(context)));
  },
};

export const resolvers: Resolvers = {
  SimulatedCluster: ofAnyCluster,
  Cluster: {
    ...ofAnyCluster,
    whatIf: (view, { steps }, context) =>
      answerIn(
        view,
        whatIf(view.state, steps, profilesOf(context), (model) => view.history.manifestOf(model)),
      ),
    rebalancePlan: (view, { options }, context) => {
      const assumptions = assumptionsFrom(view.history, view.history.thresholds, profilesOf(context));
      return answerIn(view, rebalancePlan(view.state, options, assumptions), options?.namespace);
    },
    drainPlan: (view, { nodes, selector, options }, context) => {
      const names = nodesToDrain(view.state, nodes, selector);
      const assumptions = assumptionsFrom(view.history, view.history.thresholds, profilesOf(context));
      return answerIn(view, drainPlan(view.state, names, options, assumptions));
    },
    consolidationPlan: (view, { options }, context) => {
      const assumptions = assumptionsFrom(view.history, view.history.thresholds, profilesOf(context));
      return answerIn(view, consolidationPlan(view.state, options, assumptions));
    },
    resilience: (view, { topologyKey, namespace }, context) =>
      eachIn(view, resilience(view.state, topologyKey, namespace, profilesOf(context))),
    schedulerAgreement: (view, { since, last }, context) => ({
      ...schedulerAgreement(view.history, { since: sequenceSince(view, since), last }, profilesOf(context)),
      view,
    }),
    ignoredSchedulerPlugins: ({ history }, _arguments, context) => ignoredPlugins(history, profilesOf(context)),
  },
  Node: {
    evictionOrder: (parent) => {
      const view = viewWhereSeen(parent);
      return evictionOrder(view.state, parent.node.name).map((pod) => podIn(view, pod));
    },
  },
  Placement: {
    feasible: ({ nodes }) => nodes().feasible,
    rejected: ({ nodes }) => nodes().rejected,
    preemption: ({ view, preemption }) => preemption && { ...preemption, view },
  },
  Preemption: { victims: ({ view, victims }) => victims.map((pod) => podIn(view, pod)) },
  Move: { pod: ({ view, pod }) => podIn(view, pod) },
  Simulation: {
    // A step's moves are of the pods that the step before it left.
    steps: ({ view, steps }) =>
      steps.map((step, at) => {
        const before = steps[at - 1]?.after;
        return { ...step, view: before ? simulatedView(view, before) : view };
      }),
    after: ({ view, after }) => simulatedView(view, after),
  },
  StepResult: {
    moves: ({ view, moves }) => eachIn(view, moves),
    unschedulable: ({ view, unschedulable }) => eachIn(view, unschedulable),
    after: ({ view, after }) => simulatedView(view, after),
  },
  Exposure: { workload: ({ view, workload }) => workloadIn(view, workload) },
  Agreement: { impossible: ({ view, impossible }) => eachIn(view, impossible) },
  Disagreement: { pod: ({ view, pod }) => pastPod(view, pod) },
  Action: { move: ({ view, move }) => move && { ...move, view } },
  Plan: {
    actions: ({ view, actions }) => eachIn(view, actions),
    moves: ({ view, moves }) => eachIn(view, moves),
    after: ({ view, after }) => simulatedView(view, after),
  },
};
