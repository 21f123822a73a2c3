import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { writesInBatch } from '../../services/ingester/index.js';
import { InputError } from '../../services/kube/index.js';
import { historyOfLog, linesOf } from '../support/history.js';
import { caseText, jsonLines, labPath, labText, list, Store, tarOf, zipOf } from './support.js';

/** FUZZ_SEED and FUZZ_RUNS search further. */
const SETTINGS = {
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? 80),
  endOnFailure: true,
};

const items = JSON.parse(labText('get-nodes-pods.json')).items.slice(4, 6);
const audit = gunzipSync(readFileSync(labPath('rolling-drain.audit.log.gz')))
  .toString()
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const podName = audit.find(({ objectRef }) => objectRef.subresource === 'eviction').objectRef.name;
const VALUES: Record<string, any[]> = {
  list: [list(items)],
  watch: ['ADDED', 'MODIFIED', 'DELETED'].map((type) => ({ type, object: items[1] })),
  recording: linesOf('oom').filter((_line, n) => n % 40 === 0 || n === 77),
  audit: audit.filter(({ objectRef, responseObject }) =>
    [objectRef.name, responseObject?.metadata?.name].includes(podName),
  ),
};
VALUES.google = [parse(caseText('gke-audit-entry.yaml'))];
VALUES.unanswered = VALUES.audit!.map((event) =>
  event.verb === 'create' && !event.objectRef.subresource ? event : { ...event, responseObject: undefined },
);
const files = { 'a/pods.json': list(items), 'a/logs.txt': 'hello' };
const SAMPLES: Record<string, string | Buffer> = {
  json: JSON.stringify(list(items), null, 2),
  yaml: `$ kubectl get -o yaml\n${stringify(list(items))}---\n${stringify(items[1])}`,
  describe: labText('describe-nodes.txt')
    .slice(0, 6000)
    .replace(/Name: (?!.*\n\n\nName).*/s, ''),
  'describe pod': caseText('describe-pod-oom.txt') + labText('describe-pods.txt'),
  recording: jsonLines(VALUES.recording!),
  audit: jsonLines(VALUES.audit!),
  google: caseText('gke-audit-entry.yaml'),
  cloudwatch: JSON.stringify(
    { logEvents: VALUES.audit!.map((event) => ({ message: JSON.stringify(event) })) },
    null,
    1,
  ),
  'tar.gz': gzipSync(await tarOf(files)),
  tar: await tarOf(files),
  zip: zipOf(files),
};

/** Any input gives a log that can be folded, or a clear error and no log. */
async function expectResultOrClearError(input: string | Buffer, chunkBytes: number): Promise<void> {
  const store = new Store();
  const error = await store.stdin(input, {}, chunkBytes).then(
    () => undefined,
    (thrown) => thrown,
  );
  if (error && !(error instanceof InputError)) throw error;
  if (error) expect(error.message).toMatch(/^stdin[:/]|nothing to import/);
  for (const log of store.logs.values()) {
    if (error) expect(log.last()).toBeUndefined();
    else if (log.last()) expect(historyOfLog(log).position).toEqual(log.last());
    log.close();
  }
}

const splinter = fc.oneof(
  fc.constantFrom(
    '',
    '\n',
    '{',
    '}',
    '[',
    ']',
    '"',
    '\\',
    ':',
    '- ',
    '  ',
    '\t',
    '*a',
    '&a ',
    '\n---\n',
    '\nitems:\n',
    '\nName: x\n',
    '\n$ ls\n',
    '\r',
  ),
  fc.string({ unit: 'binary', maxLength: 8 }),
);
const edit = fc.record({ where: fc.nat(2 ** 20), cut: fc.oneof(fc.nat(3), fc.nat(300), fc.nat(30_000)), splinter });

test.each(Object.keys(SAMPLES))('damaged bytes: %s', (name) =>
  fc.assert(
    fc.asyncProperty(
      fc.array(edit, { minLength: 1, maxLength: 3 }),
      fc.integer({ min: 100, max: 9000 }),
      (edits, chunkBytes) => {
        let bytes = Buffer.from(SAMPLES[name]!);
        for (const { where, cut, splinter } of edits) {
          const from = where % (bytes.length + 1);
          bytes = Buffer.concat([bytes.subarray(0, from), Buffer.from(splinter), bytes.subarray(from + cut)]);
        }
        return expectResultOrClearError(bytes, chunkBytes);
      },
    ),
    SETTINGS,
  ),
);

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom('constructor', '__proto__', '9999-12-31T23:59:59Z', '+275760-09-13T00:00:00Z', -1e300, 1e300, {
    toString: 1,
  }),
);

function placesIn(value: any, depth = 0): [holder: any, key: string][] {
  if (typeof value !== 'object' || !value || depth > 5) return [];
  return Object.keys(value).flatMap((key) =>
    key === 'managedFields' ? [] : [[value, key], ...placesIn(value[key], depth + 1)],
  );
}

test.each(Object.keys(VALUES))('fields of the wrong type: %s', (name) =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.nat(2 ** 20), oddValue), { minLength: 1, maxLength: 12 }), (changes) => {
      const values = JSON.parse(JSON.stringify(VALUES[name]));
      const places = placesIn(values);
      for (const [where, value] of changes) {
        const [holder, key] = places[where % places.length]!;
        holder[key] = value;
      }
      return expectResultOrClearError(jsonLines(values), 65_536);
    }),
    SETTINGS,
  ),
);

test('a batch of the audit webhook, damaged in either way, gives small writes or a clear error', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(2 ** 20), oddValue), { maxLength: 12 }),
      fc.option(edit, { freq: 2 }),
      async (changes, damage) => {
        const events = VALUES.audit!.map((event) => ({ ...structuredClone(event), user: { username: 'dana' } }));
        const places = placesIn(events);
        for (const [where, value] of changes) {
          const [holder, key] = places[where % places.length]!;
          holder[key] = value;
        }
        let text = JSON.stringify({ kind: 'EventList', items: events });
        const from = (damage?.where ?? 0) % text.length;
        if (damage) text = text.slice(0, from) + damage.splinter + text.slice(from + damage.cut);
        const writes = await writesInBatch(Readable.from([Buffer.from(text)])).catch((error) => {
          if (error instanceof InputError) return [];
          throw error;
        });
        for (const write of writes) expect(JSON.stringify(write).length).toBeLessThan(2000);
      },
    ),
    { ...SETTINGS, numRuns: SETTINGS.numRuns * 3 },
  ));
