import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { FOLD_VERSION } from '../../services/projector/fold.js';
import { linesOf, logOfLines, projectorOf, RECORDINGS } from '../support/history.js';

const ADVICE =
  'Stored histories would differ from rebuilt ones. If this FOLD_VERSION is released, raise it. ' +
  'Then: npx vitest run --project unit test/release/fold-digest.test.ts --update';

async function digestOf(recording: string): Promise<string> {
  const projector = projectorOf(await logOfLines(linesOf(recording)));
  projector.catchUp();
  const { tables } = projector.store;
  const history = projector.head()!;
  // Parts are compressed, by whichever zlib Node brings, so they count as the models that hold them.
  const names = tables.column<string>(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'parts' ORDER BY 1",
  );
  const rows = names.map((name) => [name, tables.rows(`SELECT * FROM ${name}`)]);
  const models = history.entries({}).map(({ sequence }) => history.change(sequence)?.model);
  return hash('sha256', JSON.stringify([rows, models])).slice(0, 16);
}

test('what the fold makes of the demo changes only with FOLD_VERSION', async () => {
  let digests = '';
  for (const recording of RECORDINGS) digests += `${await digestOf(recording)} ${recording}\n`;
  await expect(digests, ADVICE).toMatchFileSnapshot(`../data/fold-${FOLD_VERSION}.digests`);
});
