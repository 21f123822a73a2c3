import { expect, test } from 'vitest';
import { stage } from './stage.js';

/** Each is `Type=Status` or `Type=Status Reason`. */
const conditions = (...spelt: string[]) => ({
  conditions: spelt.map((each) => {
    const [type, status, reason] = each.split(/[= ]/);
    return { type, status, reason };
  }),
});

test.each([
  [
    'a canary under way',
    conditions('Available=True', 'Healthy=False RolloutHealthy', 'Progressing=True'),
    30,
    'CHANGING',
  ],
  ['an aborted canary', conditions('Available=True', 'Progressing=False RolloutAborted'), 30, 'FAILING'],
  ['a certificate being issued', conditions('Ready=False DoesNotExist', 'Issuing=True'), 30, 'CHANGING'],
  ['a certificate that is never issued', conditions('Ready=False DoesNotExist', 'Issuing=True'), 700, 'FAILING'],
  ['a renewal that failed', conditions('Ready=True', 'Issuing=False Failed'), 30, 'FAILING'],
  ['a retry after a failure', conditions('Ready=False BuildFailed', 'Reconciling=True'), 30, 'FAILING'],
  ['good news with an ill word', conditions('FailoverReady=True', 'NoErrors=True', 'NotDegraded=True'), 30, 'HEALTHY'],
  ['bad news with a good word', conditions('Initialized=True', 'NodesNotReady=True'), 30, 'FAILING'],
  ['a check that has yet to be made', conditions('Ready=True', 'NodeRegistrationHealthy=Unknown'), 700, 'HEALTHY'],
  [
    'a scaler at rest',
    conditions('Ready=True', 'Active=False ScalerNotActive', 'Fallback=False NoFailure'),
    30,
    'HEALTHY',
  ],
  [
    'a route with no backend',
    { parents: [conditions('Accepted=True', 'ResolvedRefs=False BackendNotFound')] },
    30,
    'FAILING',
  ],
  ['a failure told only by its phase', { phase: 'PartiallyFailed', ...conditions('Initialized=True') }, 30, 'FAILING'],
  ['a failure told only by its health', { health: { status: 'Degraded' } }, 30, 'FAILING'],
])('%s', async (_, status, seconds, verdict) => {
  const { script, ask } = stage();
  const additionalPrinterColumns = [{ jsonPath: '.status.phase' }, { jsonPath: '.status.health.status' }];
  script.add({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.example.com' },
    spec: {
      group: 'example.com',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', additionalPrinterColumns }],
    },
  });
  script.add({ apiVersion: 'example.com/v1', kind: 'Widget', metadata: { namespace: 'shop', name: 'one' }, status });
  const diagnosis = await ask('widget/one', seconds);
  expect(diagnosis.verdict, diagnosis.summary).toBe(verdict);
});
