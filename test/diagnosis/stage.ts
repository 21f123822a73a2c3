import { Script } from '../support/script/index.js';
import { why } from './support.js';

export const SPEC = {
  containers: [{ name: 'web', image: 'web:1', envFrom: [{ configMapRef: { name: 'settings' } }] }],
};

/** Two nodes, and a Deployment `web` that reads the ConfigMap `settings` and has served for two minutes. */
export function stage(spec: object = SPEC) {
  const script = new Script();
  const nodes = script.nodes('a', 'b');
  const settings = script.add({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { namespace: 'shop', name: 'settings' },
    data: { POOL: '1', THEME: 'dark' },
  });
  const web = script.wait(20).deployment('web', { on: ['a', 'b'], spec });
  const set = (data: object) => settings.edit((manifest) => Object.assign(manifest.data, data));
  const ask = async (spelling: string, afterSeconds = 10) => why(await script.wait(afterSeconds).history(), spelling);
  return { script: script.wait(120), nodes, web, settings, set, ask };
}
