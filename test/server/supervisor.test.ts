import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readiness, untilReady } from '../support/agreement.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { ScriptedApiServer } from '../support/scripted-api-server/index.js';
import { scratchFolder, startTwin } from '../support/twin.js';
import { until } from '../support/waiting.js';

test('a cluster whose log cannot be opened fails alone, and is recorded once its folder is mended', async () => {
  const api = await ScriptedApiServer.start();
  onTestFinished(() => api.close());
  const [data, folder] = [scratchFolder(), scratchFolder()];
  mkdirSync(join(data, 'east'));
  writeFileSync(join(data, 'east/log.sqlite'), 'not a database '.repeat(500));
  const files = ['east', 'west'].map((name) => writeKubeconfig(join(folder, name), name, { server: api.url }));
  const twin = await startTwin(['serve', '--data', data, '--context', 'east', '--context', 'west'], {
    env: { KUBECONFIG: files.join(':') },
  });
  await until('only east to be unready', async () =>
    /^not ready\neast: The log \S+ is damaged[^\n]*\n$/.test(await readiness(twin.url)),
  );
  expect(await twin.response('{ clusters { name } }')).toMatchObject({
    data: { clusters: [{ name: 'west' }] },
    errors: [{ extensions: { cluster: 'east' } }],
  });
  rmSync(join(data, 'east'), { recursive: true });
  await untilReady(twin.url);
  expect(await twin.query('{ clusters { name } }')).toEqual({ clusters: [{ name: 'east' }, { name: 'west' }] });
  expect(await twin.stop()).toMatchObject({ status: 0 });
});
