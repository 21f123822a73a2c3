import fc from 'fast-check';
import { expect, test } from 'vitest';
import { IN_MEMORY, migrationsFolder, openDatabase } from '../../services/log/index.js';
import { packNumbers, unpackNumbers } from '../../services/projector/packed-numbers.js';
import { PartPages } from '../../services/projector/part-pages.js';
import { ScopeIndex } from '../../services/projector/scope-index.js';
import { Tables } from '../../services/projector/tables.js';

const runs = { seed: Number(process.env.SEED ?? 1), numRuns: 30 };
const emptyTables = () => new Tables(openDatabase(IN_MEMORY, migrationsFolder('history')));

test('any numbers come back as they were packed', () => {
  const number = fc.oneof(fc.integer({ min: -300, max: 300 }), fc.maxSafeInteger(), fc.double());
  fc.assert(
    fc.property(fc.array(number), (numbers) => {
      expect(unpackNumbers(packNumbers(numbers))).toEqual(numbers.map((each) => each + 0));
    }),
    { ...runs, numRuns: 1000 },
  );
  expect(packNumbers([-63, 0, 63])).toHaveLength(3);
});

const SCOPES = ['n:a', 'n:b'];
const step = fc.record({
  scope: fc.constantFrom(...SCOPES),
  object: fc.nat(40),
  after: fc.oneof({ weight: 30, arbitrary: fc.constant('') }, fc.constantFrom('flush', 'restart', 'trim')),
});

test("a scope's members and arrivals are those of a plain list, through flushes, restarts and trims", () =>
  fc.assert(
    fc.property(fc.array(step, { minLength: 900, maxLength: 1200 }), (steps) => {
      const tables = emptyTables();
      let index = new ScopeIndex(tables);
      let start = 0;
      const moves: { sequence: number; scope: string; objectId: number; joined: boolean }[] = [];
      const membersAt = (scope: string, sequence: number) => {
        const last = new Map<number, boolean>();
        for (const move of moves)
          if (move.scope === scope && move.sequence <= sequence) last.set(move.objectId, move.joined);
        return new Set([...last].flatMap(([objectId, joined]) => (joined ? objectId : [])));
      };
      for (const [at, { scope, object, after }] of steps.entries()) {
        // Two moves share each sequence, as when an object takes the name of another.
        const sequence = 100 + (at >> 1);
        const isNew = object > 30 && at % 2 === 1;
        const objectId = isNew ? sequence : 1 + 2 * object + (at % 2);
        const joined = !membersAt(scope, sequence).has(objectId);
        moves.push({ sequence, scope, objectId, joined });
        index.move(objectId, sequence, { joined: joined ? [scope] : [], left: joined ? [] : [scope], kept: [] });
        if (after) index.flush();
        if (after === 'restart') index = new ScopeIndex(tables);
        if (after !== 'trim') continue;
        start = Math.max(start, sequence - 1 - 5 * object);
        index.trim(start, undefined, SCOPES.length);
      }
      for (const scope of SCOPES)
        for (let sequence = start; sequence < 720; sequence += 7) {
          expect(index.membersAt(scope, sequence)).toEqual(membersAt(scope, sequence));
          const arrivals = moves.filter(
            (move) =>
              move.scope === scope && move.joined && move.sequence > sequence && move.sequence <= sequence + 150,
          );
          expect(index.arrivals(scope, sequence, sequence + 150)).toEqual(
            new Map(arrivals.reverse().map((move) => [move.objectId, move.sequence])),
          );
        }
    }),
    { ...runs, numRuns: 15 },
  ));

test('a reader finds parts that were added to a page after it had read that page', () => {
  const tables = emptyTables();
  const [writer, reader] = [new PartPages(tables), new PartPages(tables)];
  for (let n = 0; n < 100; n++) {
    const id = writer.add(`"part ${n}"`);
    writer.flush();
    expect(reader.get(id)).toBe(`"part ${n}"`);
  }
});

test('a sweep leaves the used parts, and no id is given out again', () => {
  const tables = emptyTables();
  const pages = new PartPages(tables);
  const ids = Array.from({ length: 200 }, (_, n) => pages.add(`${n}`));
  expect(pages.sweep(0, 1000, (id) => id === ids[70])).toBe(true);
  const restarted = new PartPages(tables);
  expect(restarted.get(ids[70]!)).toBe('70');
  for (const n of [0, 71, 199]) expect(() => restarted.get(ids[n]!)).toThrow('twin rebuild');
  expect(tables.column('SELECT page FROM parts')).toHaveLength(2);
  expect(restarted.add('200')).toBeGreaterThan(Math.max(...ids));
});
