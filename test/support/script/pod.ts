import { setCondition, stamp } from './manifests.js';
import { ScriptedObject } from './object.js';

export class ScriptedPod extends ScriptedObject {
  get nodeName(): string | undefined {
    return this.manifest.spec.nodeName;
  }

  get isActive(): boolean {
    return !this.manifest.metadata.deletionTimestamp && !['Failed', 'Succeeded'].includes(this.manifest.status.phase);
  }

  condition(type: string, status: string, more: object = {}): this {
    return this.edit((pod) => setCondition(pod, type, status, this.script.stamp, more));
  }

  unschedulable(message = '0/3 nodes are available: 3 Insufficient memory.'): this {
    return this.condition('PodScheduled', 'False', { reason: 'Unschedulable', message });
  }

  bind(nodeName: string): this {
    this.manifest.spec.nodeName = nodeName;
    return this.condition('PodScheduled', 'True');
  }

  /** Its container cannot start yet, or at all: ContainerCreating, ImagePullBackOff. */
  waiting(reason = 'ContainerCreating', message?: string): this {
    return this.report('Pending', false, { state: { waiting: { reason, message } } });
  }

  ready(): this {
    return this.report('Running', true, { state: { running: { startedAt: this.script.stamp } } });
  }

  /** Running, and failing its readiness probe. */
  unready(): this {
    return this.report('Running', false, { state: { running: { startedAt: this.script.stamp } } });
  }

  /** Its container ends, then waits in CrashLoopBackOff. */
  crash(reason = 'Error', exitCode = 1): this {
    const startedAt = this.manifest.status.containerStatuses?.[0].state.running?.startedAt;
    const terminated = { reason, exitCode, startedAt, finishedAt: this.script.stamp };
    const restartCount = (this.manifest.status.containerStatuses?.[0].restartCount ?? 0) + 1;
    this.report('Running', false, { state: { terminated } });
    return this.report('Running', false, {
      state: { waiting: { reason: 'CrashLoopBackOff' } },
      lastState: { terminated },
      restartCount,
    });
  }

  /** Its container ends, and stays `terminated`, as through most of a back-off. `restartCount` is that of its whole life. */
  exit(restartCount: number, reason = 'Error'): this {
    const startedAt = this.manifest.status.containerStatuses[0].state.running.startedAt;
    const terminated = { reason, exitCode: 137, startedAt, finishedAt: this.script.stamp };
    return this.report('Running', false, { state: { terminated }, restartCount });
  }

  /** After `exit`: it runs again, and is not ready yet. */
  restart(): this {
    const { state: lastState, restartCount } = this.manifest.status.containerStatuses[0];
    const state = { running: { startedAt: this.script.stamp } };
    return this.report('Running', false, { state, lastState, restartCount: restartCount + 1 });
  }

  oomKill(): this {
    return this.crash('OOMKilled', 137);
  }

  finish(phase = 'Succeeded', reason = 'Completed'): this {
    const terminated = { reason, exitCode: phase === 'Succeeded' ? 0 : 137, finishedAt: this.script.stamp };
    return this.report(phase, false, { state: { terminated } });
  }

  /** The kubelet evicts it for want of `memory`, `ephemeral-storage` or `pids`. `detail` follows in its message. */
  evictedByKubelet(resource = 'memory', detail = ''): this {
    const message = `The node was low on resource: ${resource}. ${detail}`;
    this.event('Evicted', message);
    Object.assign(this.manifest.status, { reason: 'Evicted', message });
    setCondition(this.manifest, 'DisruptionTarget', 'True', this.script.stamp, {
      reason: 'TerminationByKubelet',
      message,
    });
    return this.finish('Failed', 'ContainerStatusUnknown');
  }

  /** The kubelet refuses to admit it. */
  rejected(why = 'The node had condition: [MemoryPressure]. ', reason = 'Evicted'): this {
    return this.edit((pod) =>
      Object.assign(pod, { status: { phase: 'Failed', reason, message: `Pod was rejected: ${why}` } }),
    );
  }

  /** Deletion is asked for. `disruption` is EvictionByEvictionAPI, PreemptionByScheduler, DeletionByTaintManager… */
  terminate(disruption?: string, { graceSeconds = 30, message = '' } = {}): this {
    if (disruption) this.condition('DisruptionTarget', 'True', { reason: disruption, message });
    const deletionTimestamp = stamp(this.script.nowMs + graceSeconds * 1000);
    return this.edit(({ metadata }) =>
      Object.assign(metadata, { deletionTimestamp, deletionGracePeriodSeconds: graceSeconds }),
    );
  }

  /** It terminates, and is gone. */
  delete(disruption?: string): this {
    return this.terminate(disruption).remove();
  }

  usage(memory: string, cpu = '10m'): this {
    const { name, namespace } = this;
    const containers = [{ name: this.manifest.spec.containers[0].name, usage: { cpu, memory } }];
    this.script.write('MODIFIED', {
      apiVersion: 'metrics.k8s.io/v1beta1',
      kind: 'PodMetrics',
      metadata: { name, namespace },
      timestamp: this.script.stamp,
      containers,
    });
    return this;
  }

  override remove(): this {
    this.script.pods.delete(this);
    return super.remove();
  }

  private report(phase: string, ready: boolean, container: object): this {
    return this.edit((pod) => {
      const { status } = pod;
      const before = status.containerStatuses?.[0] ?? { name: pod.spec.containers[0].name, restartCount: 0 };
      Object.assign(status, {
        phase,
        startTime: status.startTime ?? this.script.stamp,
        containerStatuses: [{ ...before, ready, ...container }],
      });
      setCondition(pod, 'Initialized', 'True', this.script.stamp);
      for (const type of ['Ready', 'ContainersReady'])
        setCondition(pod, type, ready ? 'True' : 'False', this.script.stamp);
    });
  }
}
