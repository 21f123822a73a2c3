import { describe, expect, test } from 'vitest';
import { findingsAt } from '../../services/analysis/index.js';
import { stage } from './stage.js';
import { why } from './support.js';

const says = (verdict: string, words: string) => ({ verdict, summary: expect.stringContaining(words) });
const shop = (name: string) => ({ namespace: 'shop', name });

describe('no false alarm', () => {
  test('a pod that was rejected long ago does not fail a scale-up', async () => {
    const { script, web, ask } = stage();
    web.scale(3).create().bind('a').rejected();
    script.wait(5);
    web.run('b');
    script.wait(3600);
    web.scale(4);
    expect((await ask('deploy/web', 1)).verdict).toBe('CHANGING');
  });

  test('a pipeline may take its time over a later step', async () => {
    const { script, ask } = stage();
    const pod = script.pod('build', { spec: { restartPolicy: 'Never' } }).bind('a');
    pod.unready().edit(({ status }) => {
      status.containerStatuses[0].state = { terminated: { reason: 'Completed', exitCode: 0 } };
      status.containerStatuses.push({ name: 'test', ready: true, restartCount: 0, state: { running: {} } });
    });
    expect((await ask('pod/build', 900)).verdict).toBe('CHANGING');
  });

  test('a node that is joining, and its daemon, are on their way', async () => {
    const { script, ask } = stage();
    const agent = script.daemonSet('agent', { on: ['a', 'b'] });
    script.node('c').condition('Ready', 'False', { message: 'cni plugin not initialized' });
    agent.scale(3).create().bind('c').waiting().event('NetworkNotReady', 'network is not ready');
    expect(await ask('node/c')).toMatchObject(says('CHANGING', 'joining'));
    expect((await ask('ds/agent')).verdict).toBe('CHANGING');
    expect((await ask('node/c', 600)).verdict).toBe('FAILING');
  });

  test('a drain that waits for a replacement to start is not held', async () => {
    const { script, nodes, ask } = stage();
    const api = script.deployment('api', { on: ['a', 'a'] });
    script.budget('api', { maxUnavailable: 1 });
    nodes[0].cordon();
    api.pod().delete('EvictionByEvictionAPI');
    const replacement = api.create().bind('b').waiting();
    expect((await ask('node/a')).verdict).toBe('CHANGING');
    replacement.crash();
    expect(await ask('node/a')).toMatchObject(says('FAILING', 'is held'));
  });

  test('a probe that waits for a file is a slow start', async () => {
    const { web, ask } = stage();
    const pod = web.scale(3).create().bind('a').unready();
    pod.event('Unhealthy', 'Readiness probe failed: cat: /tmp/ready: No such file or directory');
    expect((await ask('deploy/web')).verdict).toBe('CHANGING');
  });

  test('a complaint that the pod has got past is not held against it', async () => {
    const { script, web, ask } = stage();
    const pod = web.scale(3).create().bind('a').waiting();
    pod.event('FailedCreatePodSandBox', 'failed to assign an IP address to container');
    expect((await ask('deploy/web')).verdict).toBe('FAILING');
    script.wait(5);
    pod.condition('PodReadyToStartContainers', 'True');
    expect((await ask('deploy/web')).verdict).toBe('CHANGING');
  });

  test('a volume has time to leave the node of a pod that has gone', async () => {
    const { web, ask } = stage();
    web.scale(3).create().bind('a').waiting().event('FailedAttachVolume', 'Multi-Attach error for volume "pvc-1"');
    expect((await ask('deploy/web')).verdict).toBe('CHANGING');
    expect(await ask('deploy/web', 180)).toMatchObject(says('FAILING', 'Multi-Attach'));
  });

  test('a run that ends leaves its Service empty', async () => {
    const { script } = stage();
    script.service('train');
    const pod = script.job('train', { on: ['a'] }).pod();
    script.wait(60);
    pod.finish();
    expect(findingsAt(await script.wait(900).history(), { minSeverity: 'WARNING' })).toEqual([]);
  });

  test('new pods have no metrics for a while', async () => {
    const { script, ask } = stage();
    const message = 'did not receive metrics for targeted pods (pods might be unready)';
    const hindrance = { type: 'ScalingActive', status: 'False', reason: 'FailedGetResourceMetric', message };
    script.add({
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: shop('web'),
      spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, maxReplicas: 5 },
      status: { conditions: [{ ...hindrance, lastTransitionTime: script.stamp }] },
    });
    expect((await ask('hpa/web')).verdict).toBe('CHANGING');
    expect((await ask('hpa/web', 600)).verdict).toBe('FAILING');
  });
});

describe('no false all-clear', () => {
  test('a Service that publishes unready pods has none that serve', async () => {
    const { script, web, ask } = stage();
    script.service('web').edit(({ spec }) => Object.assign(spec, { publishNotReadyAddresses: true }));
    for (const pod of web.pods) pod.crash();
    expect(await ask('svc/web')).toMatchObject(says('FAILING', 'crash loop'));
  });

  test('a target port that the pods never declared is told', async () => {
    const { script, ask } = stage({ containers: [{ name: 'web', image: 'web:1', ports: [{ containerPort: 8080 }] }] });
    script.add({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: shop('web'),
      spec: { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 80 }] },
    });
    expect((await ask('svc/web')).summary).toContain('port 80, and its pods declare only 8080');
  });

  test('the last of many pods is ready only between crashes', async () => {
    const { script, ask } = stage();
    const pod = script.deployment('api', { on: Array(15).fill('a') }).pods[14]!;
    for (const _ of [1, 2, 3]) pod.crash().ready();
    expect((await ask('deploy/api')).verdict).toBe('FAILING');
  });

  test('a namespace is not well while a workload has no pods in the dump', async () => {
    const { script } = stage();
    script.deployment('api', { replicas: 3 }).edit((api) => Object.assign(api, { status: { readyReplicas: 1 } }));
    expect(why(await script.snapshot(), 'namespace/shop')).toMatchObject(says('UNKNOWN', 'api'));
  });

  test('a run that hangs keeps the next from starting', async () => {
    const { script, ask } = stage();
    const spec = { schedule: '*/5 * * * *', concurrencyPolicy: 'Forbid' };
    const cronJob = script.add({ apiVersion: 'batch/v1', kind: 'CronJob', metadata: shop('report'), spec, status: {} });
    const start = (name: string) =>
      script
        .job(name, { on: ['a'] })
        .edit(({ metadata }) => Object.assign(metadata, { ownerReferences: [cronJob.ownerReference] }));
    const good = start('report-1');
    script.wait(20);
    good.pod().finish();
    good.edit(({ status }) => Object.assign(status, { conditions: [{ type: 'Complete', status: 'True' }] }));
    cronJob.edit(({ status }) => Object.assign(status, { lastSuccessfulTime: script.stamp }));
    script.wait(280);
    start('report-2');
    expect((await ask('cronjob/report')).verdict).toBe('HEALTHY');
    expect(await ask('cronjob/report', 3600)).toMatchObject(says('FAILING', 'report-2'));
  });
});

describe('the right reason', () => {
  test('the message with which a container ended is quoted, as one line', async () => {
    const { web, ask } = stage();
    const message = 'Starting.\nFATAL: no route to the database.';
    const pod = web.pod().crash();
    pod.edit(({ status }) => Object.assign(status.containerStatuses[0].lastState.terminated, { message }));
    expect((await ask('deploy/web')).summary).toContain('“Starting; FATAL: no route to the database”');
  });

  test('an aborted canary is not rolling out for ever', async () => {
    const { script, ask } = stage();
    const ownerReferences = [
      { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', name: 'canary', uid: 'canary', controller: true },
    ];
    const revision = (name: string, replicas: number) =>
      script.wait(5).add({
        apiVersion: 'apps/v1',
        kind: 'ReplicaSet',
        metadata: { ...shop(name), ownerReferences },
        spec: { replicas },
      });
    const metadata = { ownerReferences: [revision('stable', 1).ownerReference] };
    script.pod('stable-1', { metadata }).bind('a').ready();
    revision('next', 0);
    expect((await ask('rollout/canary')).verdict).toBe('CHANGING');
    expect(await ask('rollout/canary', 700)).toMatchObject(says('FAILING', 'aborted'));
  });

  test('a probe that found its container dead did not kill it', async () => {
    const { web, ask } = stage();
    web.pod().crash().event('Unhealthy', 'Liveness probe errored: rpc error: container is in CONTAINER_EXITED state');
    expect(await ask('deploy/web')).toMatchObject(says('FAILING', 'exited with code 1'));
  });

  test('what a probe said long ago does not explain today', async () => {
    const { script, web, ask } = stage();
    const pod = web.pod().event('Unhealthy', 'Readiness probe failed: HTTP probe failed with statuscode: 404');
    script.wait(1800);
    pod.unready().event('Unhealthy', 'Readiness probe failed: HTTP probe failed with statuscode: 503');
    expect(await ask('deploy/web')).toMatchObject(says('FAILING', '503'));
  });

  test('a server that keeps ending with code 0 is in a crash loop', async () => {
    const { web, ask } = stage();
    const pod = web.scale(3).create().bind('a').unready().exit(3, 'Completed');
    pod.edit(({ status }) => Object.assign(status.containerStatuses[0].state.terminated, { exitCode: 0 }));
    expect(await ask('deploy/web')).toMatchObject(says('FAILING', 'exited with code 0'));
  });

  test('a sidecar keeps a Job from finishing', async () => {
    const { script, ask } = stage();
    const pod = script.job('migrate', { on: ['a'] }).pod();
    script.wait(30);
    pod.unready().edit(({ status }) => {
      status.containerStatuses[0].state = { terminated: { reason: 'Completed', exitCode: 0 } };
      status.containerStatuses.push({ name: 'proxy', ready: true, restartCount: 0, state: { running: {} } });
    });
    expect((await ask('job/migrate')).verdict).toBe('CHANGING');
    expect(await ask('job/migrate', 700)).toMatchObject(says('FAILING', 'proxy runs on'));
  });

  test('a sidecar among the init containers is not what the pod waits for', async () => {
    const { web, ask } = stage();
    const running = (name: string, ready: boolean) => ({ name, ready, restartCount: 0, state: { running: {} } });
    const initContainerStatuses = [running('proxy', true), running('wait-for-db', false)];
    const pod = web.scale(3).create().bind('a').waiting('PodInitializing');
    pod.edit(({ status }) => Object.assign(status, { initContainerStatuses }));
    expect(await ask('deploy/web', 700)).toMatchObject(says('FAILING', 'wait-for-db has not finished'));
  });
});

describe('no harmful remedy', () => {
  test('a pod that outgrew its request is not sent to mend its node', async () => {
    const { web, ask } = stage();
    const pod = web.pod().evictedByKubelet('memory', 'Container web was using 900Mi, request is 64Mi. ');
    expect((await ask(`pod/${pod.name}`)).remedy).toContain('raise the request');
  });

  test('a claim keeps its protection while a pod that is leaving has it mounted', async () => {
    const { script, ask } = stage();
    const claim = script.add({
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { ...shop('data'), finalizers: ['kubernetes.io/pvc-protection'] },
      spec: {},
    });
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
    script.pod('writer', { spec: { volumes } }).bind('a').ready().terminate(undefined, { graceSeconds: 3600 });
    claim.edit(({ metadata }) => Object.assign(metadata, { deletionTimestamp: script.stamp }));
    const { summary, remedy } = await ask('pvc/data', 300);
    expect(summary).toContain('writer still uses it');
    expect(remedy).not.toContain('finalizers');
  });

  test('what an operator scales to zero is not to be scaled by hand', async () => {
    const { web, ask } = stage();
    const owner = { apiVersion: 'example.com/v1', kind: 'Site', name: 'front', uid: 'front', controller: true };
    web.edit(({ metadata }) => Object.assign(metadata, { ownerReferences: [owner] }));
    for (const pod of web.scale(0).pods) pod.delete();
    const { verdict, remedy } = await ask('deploy/web');
    expect(verdict).toBe('IDLE');
    expect(remedy).toContain('Site shop/front');
    expect(remedy).not.toContain('--replicas');
  });
});
