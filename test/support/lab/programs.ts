import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const CACHE = join(homedir(), '.cache', 'cluster-twin');

/** A program from conda-forge, in the folder that the variable names or else under ~/.cache/cluster-twin. */
export function condaProgram(name: string, source: { variable: string; prefix: string; packages: string }): string {
  const folder = process.env[source.variable] ?? join(CACHE, source.prefix, 'bin');
  const path = join(folder, name);
  if (existsSync(path)) return path;
  throw new Error(
    `${path} is missing. Install it with: micromamba create -y -p ${dirname(folder)} -c conda-forge ${source.packages}`,
  );
}

export const kubernetesProgram = (name: string) =>
  condaProgram(name, {
    variable: 'K8S_BIN',
    prefix: 'tools',
    packages: 'kubernetes-server=1.34 kubernetes-client=1.34 etcd',
  });
