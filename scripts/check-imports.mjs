// Runs the import rules. With a TypeScript that it cannot load, dependency-cruiser scans nothing and reports success.
import { spawnSync } from 'node:child_process';

const { stdout, stderr, status } = spawnSync('npx', ['--no-install', 'depcruise', 'services'], { encoding: 'utf8' });
process.stdout.write(`${stdout ?? ''}${stderr ?? ''}`);
const modules = Number(/(\d+) modules/.exec(stdout ?? '')?.[1] ?? 0);
if (modules < 100) console.error(`Only ${modules} modules were scanned, so the import rules were not checked.`);
process.exitCode = status === 0 && modules >= 100 ? 0 : 1;
