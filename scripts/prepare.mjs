// Builds dist/ when npm installs from a checkout or a git URL, or packs.
import { execSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';

const { env } = process;
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
// npm sets this while it prepares the clone of a git dependency.
const gitUrl = env._PACOTE_NO_PREPARE_?.split('\n').at(-1);

function fail(message) {
  console.error(`\n${message}\n`);
  process.exit(1);
}

if (gitUrl && isGlobal && env.npm_config_install_links !== 'true') {
  const url = gitUrl.replace(/\/\/[^/@]*:[^/@]*@/, '//');
  fail(
    'npm would report success, and leave a link to a clone that it then deletes. Install cluster-twin with:\n\n' +
      `  npm install -g "$(npm pack --silent ${url})"\n\n` +
      '`npm install -g --install-links` works too, but npm races itself there, and may fail with ENOTEMPTY.',
  );
}

// In global mode npm installs no development dependencies, and would pass that mode on.
const local = { ...env, npm_config_global: 'false', npm_config_location: 'project', npm_config_dry_run: 'false' };
// `npm pack` prints its result on stdout, and scripts read it.
const run = (command) => execSync(command, { env: local, stdio: ['ignore', process.stderr, process.stderr] });

if (!existsSync('node_modules')) run('npm ci --ignore-scripts --include=dev --no-audit --no-fund');

if (existsSync('node_modules/vite')) {
  rmSync('dist', { recursive: true, force: true });
  run('npm run --silent build');
} else if (!existsSync('dist')) {
  fail('Building needs the development dependencies. Run "npm ci", then "npm prune --omit=dev --ignore-scripts".');
}
