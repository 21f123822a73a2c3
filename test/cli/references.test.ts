import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../services/api/index.js';
import { valuesOf } from '../../services/cli/configuration.js';
import { longFlag, variableOf } from '../../services/cli/option.js';
import { COMMANDS, everyAction } from '../../services/cli/registry.js';
import { SETTINGS } from '../../services/cli/settings/index.js';
import { DEMO, historyOfLog, linesOf, logOfLines } from '../support/history.js';
import { dataFolderOf, runTwin, scratchFolder, startTwin, twinOfClusters } from '../support/twin.js';

const page = (name: string) => readFileSync(new URL(`../../docs/${name}.md`, import.meta.url), 'utf8');
const actions = await everyAction();
const REGENERATE = 'Run "npm run generate".';

test('every file in commands/ is listed in the help', async () => {
  const files = readdirSync(new URL('../../services/cli/commands', import.meta.url)).map((file) =>
    file.replace(/\.ts$/, ''),
  );
  expect(Object.values(COMMANDS).flatMap(Object.keys).sort()).toEqual(files.sort());
  const { stdout, status } = await runTwin(['--help']);
  expect([status, files.filter((name) => !stdout.includes(`\n  ${name} `))]).toEqual([0, []]);
});

test.each(actions)(
  'twin %s has help with an example, and is in the reference with every option',
  async (path, action) => {
    const { stdout, status } = await runTwin([...path.split(' '), '--help']);
    expect([status, stdout.split('Examples:')[1]]).toEqual([0, expect.stringContaining(`twin ${path}`)]);
    const section = page('commands')
      .split('\n## ')
      .find((each) => each.startsWith(`twin ${path}\n`));
    for (const { flags, key } of Object.values(action.options)) {
      expect(section, REGENERATE).toContain(flags ? longFlag(flags) : key);
      if (key)
        expect(
          SETTINGS.map((each) => each.key),
          'Export the setting from settings/.',
        ).toContain(key);
    }
  },
);

test('every example uses only flags that its command has', () => {
  for (const line of actions.flatMap(([, { examples }]) => Object.values(examples))) {
    const words = line
      .slice(line.indexOf('twin ') + 'twin '.length)
      .replace(/'[^']*'|"[^"]*"/g, '')
      .split(/[|>]/)[0]!;
    const [, action] = actions.find(([path]) => `${words} `.startsWith(`${path} `))!;
    const known = [
      '--config',
      ...Object.values(action.options).flatMap(({ flags }) => flags?.match(/(?<!\w)--?[\w-]+/g) ?? []),
    ];
    expect(known, line).toEqual(expect.arrayContaining(words.match(/(?<= )--?[a-zA-Z][\w-]*/g) ?? []));
  }
});

test('every setting is in the reference, once, and the sample file there is valid', async () => {
  const keys = SETTINGS.map(({ key }) => key!);
  expect(new Set(keys).size).toBe(keys.length);
  for (const key of keys)
    expect(page('configuration'), REGENERATE).toMatch(new RegExp(`^\\| \`${key}\` .*\`${variableOf(key)}\``, 'm'));
  const path = join(scratchFolder(), 'twin.yaml');
  writeFileSync(path, /```yaml\n(.*?)```/s.exec(page('configuration'))![1]!);
  const readable = Object.fromEntries(
    SETTINGS.filter(({ key }) => key !== 'tokenFile').map((option) => [option.key, option]),
  );
  expect(await valuesOf(readable, new Map(), path, {})).toMatchObject({
    context: ['prod', 'staging'],
    retentionSize: 20e9,
  });
});

test('the reference names exactly the metrics that are served', async () => {
  const twin = await startTwin(['serve', '--data', await dataFolderOf(), '--no-watch']);
  const served = (await (await fetch(`${twin.url}/metrics`)).text()).match(/(?<=# TYPE )twin_\w+/g)!;
  await twin.stop();
  expect(
    page('configuration')
      .match(/(?<=`)twin_\w+/g)!
      .sort(),
  ).toEqual(served.sort());
});

test('the limits on a request are stated as they are, in order', () => {
  const rows = page('limits')
    .split('\n## ')[1]!
    .matchAll(/^\|.*?\| ([\d,]+)( MiB)? +\|/gm);
  expect([...rows].map(([, count, unit]) => Number(count!.replaceAll(',', '')) * (unit ? 2 ** 20 : 1))).toEqual(
    Object.values(LIMITS),
  );
});

const logs = new Map(
  await Promise.all(DEMO.map(async (name) => [name, await logOfLines(linesOf(name), name)] as const)),
);
const demo = await twinOfClusters({
  names: () => DEMO,
  newest: (cluster) => ({ log: logs.get(cluster)!, history: histories.get(cluster)! }),
});
const histories = new Map([...logs].map(([cluster, log]) => [cluster, historyOfLog(log, { cluster })]));
const recipes = [...page('cookbook').matchAll(/^## ([^\n]+)\n+```graphql\n(.*?\n# ([^\n]+))\n```/gms)];

test('every query of the cookbook is run', () => {
  expect(recipes).toHaveLength(page('cookbook').match(/```graphql/g)!.length);
});

test.each(recipes.map((recipe) => recipe.slice(1)))('the cookbook answers: %s', async (_title, query, part) => {
  const responses = await demo.events(query!);
  expect(responses.flatMap(({ errors }) => errors ?? [])).toEqual([]);
  expect(JSON.stringify(responses, null, 1)).toContain(part);
});
