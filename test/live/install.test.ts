import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { recordingPath, truthOf } from '../support/history.js';
import { kubernetesProgram } from '../support/lab/programs.js';
import { cleanUp, scratchFolder } from '../support/twin.js';
import { until } from '../support/waiting.js';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const SOURCES = ['.gitignore', '.npmrc', 'LICENSE', 'package.json', 'package-lock.json', 'tsconfig.json'];
const SOURCE_FOLDERS = ['demo', 'deploy', 'docs', 'migrations', 'schema', 'scripts', 'services'];
const QUIET = ['--no-audit', '--no-fund', '--prefer-offline'];

/** What `npm run` adds would steer the npm under test, and what names a cluster would steer the twin. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_registry)|TWIN_|KUBE|NODE_ENV|GIT_)/.test(name)),
);
env.KUBECONFIG = join(scratchFolder(), 'none');

let gitUrl: string;
let tarball: string;

async function run(cwd: string, program: string, words: string[], more: NodeJS.ProcessEnv = {}) {
  return (await promisify(execFile)(program, words, { cwd, env: { ...env, ...more } })).stdout;
}

/** better-sqlite3 takes a prebuilt addon from a folder, which spares each install minutes of compiling. */
async function offerBuiltAddon() {
  const folder = scratchFolder();
  const source = join(CHECKOUT, 'node_modules', 'better-sqlite3');
  const { version } = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await run(source, 'tar', ['-czf', join(folder, name), 'build/Release/better_sqlite3.node']);
  env.npm_config_better_sqlite3_local_prebuilds = folder;
}

beforeAll(async () => {
  await offerBuiltAddon();
  const repository = scratchFolder();
  for (const path of [...SOURCES, ...SOURCE_FOLDERS])
    cpSync(join(CHECKOUT, path), join(repository, path), { recursive: true });
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  for (const words of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Sources']])
    await run(repository, 'git', words);
  gitUrl = `git+${pathToFileURL(repository)}`;
  symlinkSync(join(CHECKOUT, 'node_modules'), join(repository, 'node_modules'));
  tarball = join(repository, (await run(repository, 'npm', ['pack', '--silent'])).trim());
  rmSync(join(repository, 'node_modules'));
});

afterAll(cleanUp);

/** Imports a recording, answers as a kubectl plugin, and serves the console and the API. */
async function expectWorking(bin: string) {
  const cwd = scratchFolder();
  const twin = join(bin, 'twin');
  const query = '{ cluster { pods { totalCount } } }';
  const expected = {
    data: { cluster: { pods: { totalCount: truthOf('rolling-drain').checkpoints.at(-1).pods.length } } },
  };
  await run(cwd, twin, ['import', recordingPath('rolling-drain')]);
  const onPath = { PATH: bin + delimiter + env.PATH };
  expect(JSON.parse(await run(cwd, kubernetesProgram('kubectl'), ['twin', 'query', query], onPath))).toEqual(expected);

  const server = execFile(twin, ['serve', '--no-watch', '--port', '0'], { cwd, env });
  onTestFinished(() => void server.kill('SIGKILL'));
  let printed = '';
  server.stdout!.on('data', (text) => (printed += text));
  const url = await until('the address', () => /http:\/\/[\d.:]+/.exec(printed)?.[0]);
  expect(await (await fetch(url)).text()).toMatch(/<script[^>]+assets\//);
  expect(JSON.parse(await run(cwd, twin, ['query', query, '--server', url]))).toEqual(expected);
}

test.each(['npm pack', 'a git URL'])('from %s, as a dependency', async (source) => {
  const project = scratchFolder();
  writeFileSync(join(project, 'package.json'), '{"private": true}');
  await run(project, 'npm', ['install', ...QUIET, source === 'npm pack' ? tarball : gitUrl]);
  await expectWorking(join(project, 'node_modules', '.bin'));
});

async function installGlobally(prefix: string, ...words: string[]) {
  mkdirSync(join(prefix, 'lib'), { recursive: true });
  await run(prefix, 'npm', ['install', '-g', ...QUIET, ...words], { npm_config_prefix: prefix });
}

test('from npm pack, globally', async () => {
  const prefix = scratchFolder();
  await installGlobally(prefix, tarball);
  await expectWorking(join(prefix, 'bin'));
});

test('from a git URL, globally: the plain command fails and names the one that works', async () => {
  const prefix = scratchFolder();
  await expect(installGlobally(prefix, gitUrl)).rejects.toThrow(`npm install -g "$(npm pack --silent ${gitUrl}`);
  expect(existsSync(join(prefix, 'bin', 'twin'))).toBe(false);
  await installGlobally(prefix, (await run(prefix, 'npm', ['pack', '--silent', gitUrl])).trim());
  await expectWorking(join(prefix, 'bin'));
});
