import { readdirSync, readFileSync } from 'node:fs';
import { parse, validate } from 'graphql';
import { beforeAll, expect, test } from 'vitest';
import { createSchema } from '../../services/api/graphql/schema.js';
import { linesOf, truthOf } from '../support/history.js';
import { type Twin, twinOfRecording } from '../support/twin.js';

const MAP = `query ($at: At) { cluster(at: $at) { map { podCount health { health count }
  nodes { name pods { rows checkout: countIn(namespace: "shop", workload: "deployment/checkout") } } unplaced { rows } } } }`;

let twin: Twin;
beforeAll(async () => {
  twin = await twinOfRecording('rolling-drain');
});

test("the map has the pods of the API server's own listing, at every checkpoint", async () => {
  for (const { time, pods } of truthOf('rolling-drain').checkpoints) {
    const { map } = (await twin.query(MAP, { at: { time } })).cluster;
    const drawn = map.nodes.flatMap(({ name, pods: { rows } }: any) =>
      rows
        .filter((row: string[]) => row[3] !== 'GONE')
        .map(([namespace, pod]: string[]) => `${namespace}/${pod} ${name}`),
    );
    expect(drawn.sort()).toEqual(pods.map((pod: any) => `${pod.pod} ${pod.node}`).sort());
    expect(map.podCount).toBe(pods.length);
    for (const {
      name,
      pods: { checkout },
    } of map.nodes)
      expect(checkout).toBe(
        pods.filter((pod: any) => pod.node === name && pod.pod.startsWith('shop/checkout-')).length,
      );
  }
});

test('a deleted pod stays on its node for 30 s, as GONE', async () => {
  const { time, object } = linesOf('rolling-drain').find(
    ({ type, object }) => type === 'DELETED' && object.kind === 'Pod',
  );
  const healthAfter = async (seconds: number) => {
    const { map } = (await twin.query(MAP, { at: { time: new Date(Date.parse(time) + seconds * 1000).toISOString() } }))
      .cluster;
    return map.nodes
      .find(({ name }: any) => name === object.spec.nodeName)
      .pods.rows.find((row: string[]) => row[1] === object.metadata.name)?.[3];
  };
  expect([await healthAfter(0), await healthAfter(25), await healthAfter(40)]).toEqual(['GONE', 'GONE', undefined]);
});

test('above `mostPods` the map only counts', async () => {
  const { map } = (await twin.query('{ cluster { map { nodes { pods { rows(mostPods: 8) health { count } } } } } }'))
    .cluster;
  expect(map.nodes.map(({ pods }: any) => [pods.rows, pods.health[0].count])).toEqual([
    [null, 4],
    [null, 4],
    [null, 1],
  ]);
});

test('search finds every pod that ever matched, after the workload', async () => {
  const { search } = (
    await twin.query('{ cluster { search(text: " Checkout", first: 100) { subject { kind name } deleted } } }')
  ).cluster;
  const last = new Map(
    linesOf('rolling-drain')
      .filter(({ object }) => object.kind === 'Pod' && object.metadata.name.startsWith('checkout'))
      .map(({ type, object }) => [object.metadata.name, type === 'DELETED']),
  );
  expect(search[0].subject).toEqual({ kind: 'Deployment', name: 'checkout' });
  expect(new Map(search.slice(1).map(({ subject, deleted }: any) => [subject.name, deleted]))).toEqual(last);
});

test('activity accounts for every record once', async () => {
  const { activity, sequence } = (await twin.query('{ cluster { sequence activity(buckets: 7) } }')).cluster;
  expect([activity.length, activity.reduce((sum: number, count: number) => sum + count)]).toEqual([7, sequence - 1]);
  expect((await twin.response('{ cluster { activity(buckets: 501) } }')).errors[0].message).toContain('from 1 to 500');
});

test("the console's queries are valid against the schema that is served", () => {
  const folder = new URL('../../services/console/api/queries/', import.meta.url);
  const documents = readdirSync(folder).map((file) => readFileSync(new URL(file, folder), 'utf8'));
  expect(validate(createSchema(), parse(documents.join('\n')))).toEqual([]);
});
