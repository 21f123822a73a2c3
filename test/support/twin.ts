import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Thresholds } from '../../services/analysis/index.js';
import {
  type Caller,
  type Clusters,
  createEngine,
  type QuerySettings,
  responsesFrom,
} from '../../services/api/index.js';
import { importLines } from '../../services/ingester/index.js';
import { DataFolder, type LogReader } from '../../services/log/index.js';
import { historyOfLog, linesOf, logOfLines, projectorOf } from './history.js';

export const TWIN_MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export interface Asker {
  /** The whole response, errors included. */
  response(query: string, variables?: object): Promise<any>;
  /** The data. An error in the response fails the test. */
  query(query: string, variables?: object): Promise<any>;
}

function asker(response: Asker['response']): Asker {
  return {
    response,
    async query(query, variables) {
      const { data, errors } = await response(query, variables);
      if (errors) throw new Error(errors.map((error: any) => `${error.message} at ${error.path}`).join('\n'));
      return data;
    },
  };
}

export interface Twin extends Asker {
  /** The responses of a subscription, until it ends or has caught up with the log. */
  events(subscription: string, variables?: object): Promise<any[]>;
}

export async function twinOfClusters(clusters: Clusters, settings?: QuerySettings, caller?: Caller): Promise<Twin> {
  const engine = await createEngine(clusters, settings);
  async function events(query: string, variables?: object) {
    const question = { query, caller, variables: variables as Record<string, unknown> };
    const caughtUp = new AbortController();
    const answer = async (asked: typeof question) => {
      const given = await engine.answer(asked);
      if (given.faults?.length) throw new Error(given.faults[0]);
      return given;
    };
    const puller = { answer, untilGrown: async () => caughtUp.abort() };
    const responses = [];
    for await (const text of responsesFrom(await answer(question), question, puller, caughtUp.signal))
      responses.push(JSON.parse(text));
    return responses;
  }
  return { ...asker(async (query, variables) => (await events(query, variables))[0]), events };
}

type Options = QuerySettings & { cluster?: string; thresholds?: Partial<Thresholds> };

export function twinOfLog(log: LogReader, options: Options = {}): Promise<Twin> {
  const history = historyOfLog(log, options);
  const newest = (name: string) => (name === history.cluster ? { history, log } : undefined);
  return twinOfClusters({ names: () => [history.cluster], newest }, options);
}

/** GraphQL in this process. With `watched: 'all'` it reads the wall clock, as a watching twin does. */
export async function twinOfLines(lines: readonly any[], options: Options = {}): Promise<Twin> {
  return twinOfLog(await logOfLines(lines, options.cluster), options);
}

export function twinOfRecording(name: string, options: Options = {}): Promise<Twin> {
  return twinOfLines(linesOf(name), { cluster: name, ...options });
}

const scratchFolders: string[] = [];
const children = new Set<ChildProcess>();

/** Ends the processes and removes the folders that this file's helpers made. It runs after each test file. */
export function cleanUp(): void {
  for (const child of children) child.kill('SIGKILL');
  for (const folder of scratchFolders.splice(0)) rmSync(folder, { recursive: true, force: true });
}

if (process.env.VITEST) (await import('vitest')).afterAll(cleanUp);
else process.on('exit', cleanUp);

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'twin-test-'));
  scratchFolders.push(folder);
  return folder;
}

/** A data folder of recordings by name, or of `{cluster: lines}`. */
export async function dataFolderOf(...sources: (string | Record<string, readonly any[]>)[]): Promise<string> {
  const folder = DataFolder.forWriting(join(scratchFolder(), 'data'));
  const clusters = sources.flatMap((source) =>
    Object.entries(typeof source === 'string' ? { [source]: linesOf(source) } : source),
  );
  for (const [cluster, lines] of clusters) {
    const log = folder.openLog(cluster);
    await importLines(JSON.parse(JSON.stringify(lines)), log);
    const projector = projectorOf(log, { cluster }, folder.historyPath(cluster));
    projector.catchUp();
    projector.close();
    log.close();
  }
  folder.close();
  return folder.path;
}

export interface RunOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  cwd?: string;
  /** Words before `node`, such as those of `unshare`. */
  launcher?: string[];
}

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Starts the command from dist/. It inherits no setting and no cluster from the machine that runs the tests. */
export function spawnTwin(words: readonly string[], { input, env, cwd, launcher = [] }: RunOptions = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(TWIN_|KUBE|NODE_ENV)/.test(name));
  const home = scratchFolder();
  const [program, ...rest] = [...launcher, process.execPath, TWIN_MAIN, ...words];
  const child = spawn(program!, rest, {
    cwd: cwd ?? home,
    env: { ...Object.fromEntries(inherited), HOME: home, ...env },
  });
  children.add(child);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  child.stdin.on('error', () => {}).end(input);
  const ended: Promise<Outcome> = once(child, 'close').then(([status]) => {
    children.delete(child);
    return { status, ...output };
  });
  return { child, output, ended };
}

export function runTwin(words: readonly string[], options?: RunOptions): Promise<Outcome> {
  return spawnTwin(words, options).ended;
}

export interface Server extends Asker, ReturnType<typeof spawnTwin> {
  /** As `http://127.0.0.1:41234`. */
  url: string;
  stop(signal?: NodeJS.Signals): Promise<Outcome>;
}

/** `startTwin(['serve', '--data', folder, '--no-watch'])`: on a free port, resolving once it listens. */
export async function startTwin(words: readonly string[], options: RunOptions = {}): Promise<Server> {
  const running = spawnTwin(words.includes('--port') ? words : [...words, '--port', '0'], options);
  const url = await new Promise<string>((resolve, reject) => {
    running.child.stdout.on('data', () => {
      const [, address] = /Console +(https?:\S+?)\/?\n/.exec(running.output.stdout) ?? [];
      if (address) resolve(address);
    });
    running.ended.then(({ status, stderr }) => reject(new Error(`The twin ended with status ${status}:\n${stderr}`)));
  });
  const token = options.env?.TWIN_TOKEN;
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const response = async (query: string, variables?: object) =>
    (await fetch(`${url}/graphql`, { method: 'POST', headers, body: JSON.stringify({ query, variables }) })).json();
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    running.child.kill(signal);
    return running.ended;
  };
  return { ...running, ...asker(response), url, stop };
}
