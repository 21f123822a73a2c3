// Upstream: `manageJob`, pkg/controller/job/job_controller.go.
import { type ClusterState, isActive, keyOf, podsOf } from '../../kube/index.js';
import type { Aftermath } from '../aftermath.js';
import { blueprintOf } from './blueprint.js';
import { Rollout, type Standing } from './rollout.js';

/** The pods that a Job runs at one time. None of them is taken to finish. */
export class JobRollout extends Rollout {
  get limit(): string {
    return `parallelism is ${this.terms.job?.parallelism}`;
  }

  advance(aftermath: Aftermath): void {
    const { wanted, current } = this.standing(aftermath.state);
    const slot = keyOf(this.workload);
    for (const pod of current.slice(wanted)) aftermath.retire(pod, 'no longer wanted by its Job', slot);
    const blueprint = blueprintOf(aftermath.state, this.terms, current);
    for (let count = current.length; count < wanted; count++)
      if (!this.create(aftermath, blueprint, { slot, reason: 'started by its Job' })) return;
  }

  standing(state: ClusterState): Standing {
    const { job, paused, finished } = this.terms;
    const pods = podsOf(state, this.workload);
    const succeeded = pods.filter(({ phase }) => phase === 'Succeeded').length;
    const current = pods.filter(isActive);
    // Without a number of completions, the first success stops new pods.
    const left =
      job?.completions === undefined ? (succeeded > 0 ? current.length : Infinity) : job.completions - succeeded;
    const wanted = paused || finished ? 0 : Math.max(Math.min(job?.parallelism ?? 1, left), 0);
    return { wanted, current, outdated: [] };
  }
}
