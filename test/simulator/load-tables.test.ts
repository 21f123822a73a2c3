import { expect, test } from 'vitest';
import { LoadTables } from '../../services/simulator/scheduler/load-tables.js';

test.each([0, 3, 99, 100, 250])('after %i changes a table is right, and no more nodes were read', (changes) => {
  const loads = Array.from({ length: 100 }, () => 0);
  const tables = new LoadTables(loads.length);
  tables.read('load', (node) => loads[node]!);
  for (let change = 0; change < changes; change++) {
    const node = (change * 7) % loads.length;
    loads[node]!++;
    tables.noteChange(node);
  }
  let reads = 0;
  const values = tables.read('load', (node) => {
    reads++;
    return loads[node]!;
  });
  expect([[...values], reads]).toEqual([loads, Math.min(changes, loads.length)]);
});
