import { join } from 'node:path';
import { buildSchema, findBreakingChanges } from 'graphql';
import { expect, test } from 'vitest';
import { createSchema } from '../../services/api/graphql/schema.js';
import { valuesOf } from '../../services/cli/configuration.js';
import { everyAction } from '../../services/cli/registry.js';
import { SETTINGS } from '../../services/cli/settings/index.js';
import { SqliteLogReader } from '../../services/log/index.js';
import { EntryJoiner, recordsIn } from '../../services/log/kafka/entry.js';
import { historyOfLog } from '../support/history.js';
import { releasedDataFolder, releasedPath, releasedText } from '../support/release.js';
import { runTwin, scratchFolder } from '../support/twin.js';

const released = JSON.parse(releasedText('interface.json'));
const jsonLines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

async function succeed(...words: string[]): Promise<string> {
  const { status, stdout, stderr } = await runTwin(words);
  expect(status, stderr).toBe(0);
  return stdout;
}

async function expectReleasedAnswer(data: string, cluster: string) {
  const answer = await succeed('query', '--data', data, '--cluster', cluster, '-f', releasedPath('question.graphql'));
  expect(JSON.parse(answer).data).toEqual(JSON.parse(releasedText(`${cluster}.answer.json.gz`)).data);
}

test('its data folder gives the answers and the export that it gave', async () => {
  const data = releasedDataFolder();
  await expectReleasedAnswer(data, 'drain');
  await succeed('rebuild', '--data', data);
  for (const cluster of ['drain', 'everyday']) await expectReleasedAnswer(data, cluster);
  expect(await succeed('export', '--data', data, '--cluster', 'drain')).toBe(releasedText('export.jsonl.gz'));
  await succeed('verify', '--data', data);
});

test('its log shows the edits that are not hidden, and names no manager for a change', () => {
  const log = SqliteLogReader.openReadonly(join(releasedDataFolder(), 'everyday', 'log.sqlite'));
  const history = historyOfLog(log);
  const told = (kind: string, namespace: string | undefined, name: string) =>
    history.editsOf({ kind, namespace, name }).map(({ summary, actor }) => [summary, actor]);
  expect(told('Deployment', 'team-15', 'ledger')).toEqual([['scaled 3 → 0', undefined]]);
  expect(told('Namespace', undefined, 'team-7')).toEqual([['deleted, with everything in it', undefined]]);
  expect(told('StatefulSet', 'team-14', 'cache')).toEqual([['created', 'helm']]);
  log.close();
});

test('its export imports whole', async () => {
  const data = scratchFolder();
  await succeed('import', releasedPath('export.jsonl.gz'), '--data', data);
  const exported = jsonLines(releasedText('export.jsonl.gz'));
  const again = jsonLines(await succeed('export', '--data', data));
  expect(again.slice(0, exported.length)).toMatchObject(exported);
});

test('its Kafka entries are read', () => {
  const joiner = new EntryJoiner('topic');
  const entries = jsonLines(releasedText('kafka-messages.jsonl')).flatMap(
    ({ value, headers }, offset) => joiner.add(offset, Buffer.from(value, 'base64'), headers) ?? [],
  );
  const exported = jsonLines(releasedText('export.jsonl.gz')).slice(0, 30);
  const essence = ({ sequence, type, object }: any) => ({ sequence, type, object });
  expect(entries.flatMap(recordsIn).map(essence)).toEqual(exported.map(essence));
});

test('every query that was valid still is', () => {
  expect(findBreakingChanges(buildSchema(releasedText('schema.graphql.gz')), createSchema())).toEqual([]);
});

test('every command keeps its flags', async () => {
  const actions = new Map(await everyAction());
  const lost = Object.entries<string>(released.flags).flatMap(([path, flags]) => {
    const kept = Object.values(actions.get(path)?.options ?? {}).flatMap((option) => option.flags?.split(/[, ]+/));
    return flags.split(' ').flatMap((flag) => (kept.includes(flag) ? [] : `${path} ${flag}`));
  });
  expect(lost).toEqual([]);
});

test('every setting stays, and its sample configuration is read', async () => {
  expect(SETTINGS.map(({ key }) => key)).toEqual(expect.arrayContaining(released.settings.split(' ')));
  const readable = Object.fromEntries(
    SETTINGS.filter(({ key }) => key !== 'tokenFile').map((each) => [each.key, each]),
  );
  expect(await valuesOf(readable, new Map(), releasedPath('twin.yaml'), {})).toMatchObject({
    context: ['prod', 'staging'],
    retentionSize: 20e9,
  });
});
