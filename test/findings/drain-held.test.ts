import { expect, test } from 'vitest';
import { Script } from '../support/script/index.js';
import { open } from './support.js';

test('a drain is held only once no pod has left for the whole time', async () => {
  const script = new Script();
  const [a] = script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a', 'b'] });
  const other = script.deployment('other', { on: ['a'] });
  script.budget('web', { minAvailable: 1 });
  web.pod('b').crash();
  a.cordon();
  script.wait(600);
  other.pod().delete('EvictionByEvictionAPI');
  other.run('b');
  expect(open(await script.wait(600).history(), 'DRAIN_HELD')).toEqual([]);
  expect(open(await script.wait(310).history(), 'DRAIN_HELD')).toHaveLength(1);
});
