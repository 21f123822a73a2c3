import { writeFileSync } from 'node:fs';

/** Writes a kubeconfig of one context, and returns its path. */
export function writeKubeconfig(path: string, name: string, cluster: object, user: object = {}): string {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster }],
    users: [{ name, user }],
  };
  writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
  return path;
}
