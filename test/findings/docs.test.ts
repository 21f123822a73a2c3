import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FINDING_KINDS, THRESHOLDS } from '../../services/analysis/index.js';

const page = readFileSync(new URL('../../docs/findings.md', import.meta.url), 'utf8').replace(/ +/g, ' ');

test('the manual has every kind, and every threshold with its default', () => {
  const rows = Object.entries(THRESHOLDS).map(
    ([name, info]) => `| \`${name}\` | ${info.default} | ${info.description} |`,
  );
  const missing = [...FINDING_KINDS.map((kind) => `\`${kind}\``), ...rows].filter((text) => !page.includes(text));
  expect(missing).toEqual([]);
});
