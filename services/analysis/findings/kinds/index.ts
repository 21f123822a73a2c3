import type { Rule } from '../rule.js';
import { admissionLoop } from './admission-loop.js';
import { antiAffinityViolated } from './anti-affinity-violated.js';
import { autoscalerHeld } from './autoscaler-held.js';
import { blind } from './blind.js';
import { concentrated } from './concentrated.js';
import { degraded } from './degraded.js';
import { drainBlocked } from './drain-blocked.js';
import { drainHeld } from './drain-held.js';
import { evictionCascade } from './eviction-cascade.js';
import { evictionLoop } from './eviction-loop.js';
import { imbalanced } from './imbalanced.js';
import { jobFailing } from './job-failing.js';
import { namespaceBlocked } from './namespace-blocked.js';
import { noEndpoints } from './no-endpoints.js';
import { nodeFlapping } from './node-flapping.js';
import { nodeFull } from './node-full.js';
import { nodeLost } from './node-lost.js';
import { nodeOverloaded } from './node-overloaded.js';
import { nodePressure } from './node-pressure.js';
import { notReplaced } from './not-replaced.js';
import { oomKilled } from './oom-killed.js';
import { outage } from './outage.js';
import { podFailing } from './pod-failing.js';
import { ruleMatchesNothing } from './rule-matches-nothing.js';
import { spreadViolated } from './spread-violated.js';
import { staleRunning } from './stale-running.js';
import { stalled } from './stalled.js';
import { stuckTerminating } from './stuck-terminating.js';
import { unschedulable } from './unschedulable.js';

/** A rule may read what those before it have concluded about the same change. */
export const RULES: readonly Rule[] = [
  blind,
  nodeLost,
  nodeOverloaded,
  oomKilled,
  evictionCascade,
  staleRunning,
  admissionLoop,
  stuckTerminating,
  notReplaced,
  namespaceBlocked,
  antiAffinityViolated,
  spreadViolated,
  concentrated,
  unschedulable,
  outage,
  degraded,
  imbalanced,
  drainBlocked,
  nodeFlapping,
  nodePressure,
  nodeFull,
  podFailing,
  evictionLoop,
  ruleMatchesNothing,
  stalled,
  jobFailing,
  noEndpoints,
  autoscalerHeld,
  drainHeld,
];
