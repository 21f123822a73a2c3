import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DEMO, linesOf } from '../../support/history.js';
import { type Server, startTwin } from '../../support/twin.js';
import { card, eventually, momentOf, parameter, settled, visit } from './visit.js';

let twin: Server;
beforeAll(async () => {
  twin = await startTwin(['demo']);
});
afterAll(() => twin?.stop());

const open = (query: string) => visit(`${twin.url}/?${query}`);

test('the outage of rolling-drain shows three replicas gone from one node', async () => {
  const page = await open('');
  await page.getByLabel('Cluster').selectOption('rolling-drain');
  await page.locator('[data-lane=Outages] .mark', { hasText: 'shop/checkout' }).click();
  const gone = (node: string) =>
    page
      .getByRole('article', { name: node })
      .getByRole('listitem')
      .filter({ hasText: /checkout.*Just left/ });
  await eventually(() => gone('node-3').count()).toBe(3);
  expect([await gone('node-1').count(), await gone('node-2').count()]).toEqual([0, 0]);
  expect(await page.getByRole('article', { name: 'node-3' }).textContent()).toContain('Cordoned');
  expect(await page.locator('.chosen-group').textContent()).toContain('0 serving, of 3 pods on 2 nodes');
});

test('a replay shows the pods pile up on one node, and ends at the newest position', async () => {
  const page = await open('cluster=rolling-drain&view=map&workload=shop/deployment/checkout');
  await settled(page);
  await page.getByLabel('Speed').selectOption('5');
  await page.getByRole('button', { name: 'Play' }).click();
  const banner = page.locator('.chosen-group');
  await banner.filter({ hasText: '3 serving, of 3 pods on 3 nodes' }).waitFor();
  await banner.filter({ hasText: '3 serving, of 3 pods on 1 node' }).waitFor();
  await page.getByRole('button', { name: 'Pause' }).click();
  const pausedAt = await momentOf(page);
  await eventually(() => Date.parse(parameter(page, 'at')!)).toBe(pausedAt);
  await page.getByLabel('Speed').selectOption('60');
  await page.getByRole('button', { name: 'Play' }).click();
  await eventually(() => parameter(page, 'at')).toBeNull();
  await banner.filter({ hasText: '3 serving, of 3 pods on 2 nodes' }).waitFor();
  await page.getByRole('button', { name: 'Play' }).waitFor();
});

test('dragging moves the moment, and the arrow keys go change by change', async () => {
  const page = await open('cluster=rolling-drain&view=changes&show=log');
  await settled(page);
  const slider = page.getByRole('slider');
  const { x, y, width, height } = (await slider.boundingBox())!;
  const [from, to] = [Number(await slider.getAttribute('aria-valuemin')), await momentOf(page)];
  await page.mouse.move(x + width * 0.9, y + height - 5);
  await page.mouse.down();
  await page.mouse.move(x + width / 4, y + height - 5, { steps: 5 });
  await page.mouse.up();
  const draggedTo = await momentOf(page);
  expect((draggedTo - from) / (to - from)).toBeCloseTo(0.25, 2);

  const { cluster } = await twin.query(
    'query ($t: DateTime!) { cluster(name: "rolling-drain") { changes(since: {time: $t}, first: 3) { items { sequence summary } } } }',
    { t: new Date(draggedTo).toISOString() },
  );
  const [, second, third] = cluster.changes.items;
  for (let step = 0; step < 3; step++) await page.keyboard.press('ArrowRight');
  await eventually(() => parameter(page, 'at')).toBe(String(third.sequence));
  await page.keyboard.press('ArrowLeft');
  await eventually(() => parameter(page, 'at')).toBe(String(second.sequence));
  await eventually(() => page.locator('.change').first().textContent()).toContain(second.summary);
});

test('a finding says what to do, and its evidence moves to that moment', async () => {
  const page = await open('cluster=stuck-terminating');
  const detail = page.getByRole('article', { name: 'The chosen finding' });
  await detail.getByRole('heading', { name: 'Node lost' }).waitFor();
  expect(await detail.locator('code').allTextContents()).toContain('kubectl delete node node-2');
  const evidence = detail.getByRole('link', { name: /no heartbeat/ });
  const time = Date.parse((await evidence.locator('time').getAttribute('datetime'))!);
  await evidence.click();
  await eventually(() => momentOf(page)).toBe(time);
  await detail.getByText('Not yet open at this moment').waitFor();
  await detail.getByRole('heading', { name: 'Node lost' }).waitFor();
  await page.goBack();
  await eventually(() => momentOf(page)).toBeGreaterThan(time);
});

test('the cascade of memory-pressure has its curve, its culprit and its needless victims', async () => {
  const page = await open('cluster=memory-pressure');
  await page.locator('[data-lane=Cascades] .mark').click();
  const rows = card(page, 'Evictions').locator('tbody tr td:nth-child(3)');
  await eventually(async () =>
    (await rows.allTextContents()).map((text) => text.replace(/-\w{8,10}-\w{5}(Needless|Culprit).*/, ' $1')),
  ).toEqual([
    'thumbnailer Needless',
    'recommender Needless',
    'search Needless',
    'log-shipper Needless',
    'leaky Culprit',
  ]);
  const chart = page.getByRole('figure', { name: /memory of worker-1/ });
  await eventually(() => chart.locator('.pin').allTextContents()).toEqual(['1', '2', '3', '4', '5 culprit']);
  await chart.locator('.pin span').first().hover();
  await chart.locator('.u-over').hover({ position: { x: 700, y: 150 } });
  await eventually(() => chart.locator('.u-legend').textContent()).toMatch(/Used[\d.]+Gi/);
});

test('the spread of checkout has its drains, its concentration and its outage marked', async () => {
  const page = await open('cluster=rolling-drain&view=spread');
  await page.getByRole('link', { name: 'shop/deployment/checkout' }).click();
  await eventually(() => page.locator('.band').allTextContents()).toEqual(['All on node-3', 'Outage']);
  expect(await page.locator('.pin', { hasText: 'Drain' }).count()).toBe(3);
  expect(await page.locator('.layer-name').allTextContents()).toEqual(['node-1', 'node-2', 'node-3']);
});

test('new-node gets a plan of six moves, and the command that applies it', async () => {
  const page = await open('cluster=new-node');
  await page.getByRole('link', { name: 'Plan', exact: true }).click();
  await page.getByRole('link', { name: 'Rebalance' }).click();
  await eventually(() => card(page, 'Moves').locator('td b').allTextContents()).toEqual(Array(6).fill('node-new'));
  expect(
    await card(page, 'Before and after')
      .getByRole('row', { name: /node-new/ })
      .textContent(),
  ).toContain('1 → 7');
  expect(await card(page, 'Apply it').locator('code').textContent()).toBe(
    `twin rebalance --apply --server ${twin.url} --cluster new-node`,
  );
});

test('picked nodes are lost, drained, or drained safely', async () => {
  const { cluster } = await twin.query(
    '{ cluster(name: "rolling-drain") { findings(since: {sequence: 1}, kinds: [CONCENTRATED]) { items { openedAt } } } }',
  );
  const page = await open(
    `cluster=rolling-drain&view=plan&at=${cluster.findings.items
      .map(({ openedAt }: any) => openedAt)
      .sort()
      .at(-1)}`,
  );
  expect(
    await card(page, 'If node-3 is lost')
      .getByRole('row', { name: /shop\/checkout/ })
      .textContent(),
  ).toContain('3 → 0Down');
  await page.getByRole('link', { name: 'kubectl drain' }).click();
  await page.getByRole('checkbox', { name: 'node-3' }).check();
  await card(page, 'What would happen').getByRole('link', { name: 'shop/checkout' }).waitFor();
  await page.getByRole('link', { name: 'Plan a safe drain instead' }).click();
  await card(page, 'The same plan in a terminal').getByText('twin drain node-3 --stay-out').waitFor();
  await page.getByRole('link', { name: 'Lose nodes' }).click();
  await card(page, 'What would happen').getByText("--lose 'kubernetes.io/hostname in (node-3)'").waitFor();
});

test('an address opens the same picture for a colleague', async () => {
  const page = await open('cluster=zone-outage&view=map');
  await page.getByLabel('Workload').selectOption('web/deployment/frontend');
  await page.locator('[data-lane=Findings] .mark', { hasText: 'Node lost' }).first().click();
  await page.getByRole('button', { name: 'Zoom in' }).click();
  await page.getByRole('link', { name: 'Map', exact: true }).click();
  await page.getByText('Doubtful').first().waitFor();
  const colleague = await visit(page.url(), { timezoneId: 'Asia/Tokyo' });
  await colleague.getByText('Doubtful').first().waitFor();
  for (const part of ['main', '.timeline'])
    await eventually(
      async () => (await colleague.locator(part).textContent()) === (await page.locator(part).textContent()),
    ).toBe(true);
  expect(await colleague.getByLabel('Workload').inputValue()).toBe('web/deployment/frontend');
});

test('search finds a deleted pod by keyboard alone, and its history opens as diffs', async () => {
  const { object } = linesOf('rolling-drain').find(({ type, object }) => type === 'DELETED' && object.kind === 'Pod');
  const page = await open('cluster=rolling-drain');
  await settled(page);
  await page.keyboard.press('/');
  await page.getByRole('combobox', { name: 'Name', exact: true }).waitFor();
  await page.keyboard.type(object.metadata.name);
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: object.metadata.name }).waitFor();
  await card(page, 'At this moment').getByText('Replaced by').waitFor();
  await page.locator('summary', { hasText: 'bound to' }).press('Enter');
  await eventually(() => page.locator('.difference .added').allTextContents()).toContain(
    `+  nodeName: ${object.spec.nodeName}\n`,
  );
});

test('the postmortem is rendered, and downloads as the Markdown that the API gives', async () => {
  const page = await open('cluster=rolling-drain&view=postmortem');
  await page
    .getByRole('article')
    .getByRole('cell', { name: /shop\/checkout/ })
    .first()
    .waitFor();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Download' }).click(),
  ]);
  const { cluster } = await twin.query('{ cluster(name: "rolling-drain") { postmortem } }');
  expect(readFileSync(await download.path(), 'utf8')).toBe(cluster.postmortem);
});

test('the theme follows the system, and a choice outlasts a reload', async () => {
  const page = await visit(twin.url, { colorScheme: 'dark' });
  const isDark = () =>
    page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.documentElement).backgroundColor)) < 128);
  await settled(page);
  expect(await isDark()).toBe(true);
  await page.getByRole('button', { name: /light and dark/ }).click();
  await page.reload();
  await settled(page);
  expect(await isDark()).toBe(false);
});

test.each([
  ['cluster=nowhere', 'No cluster "nowhere"'],
  ['cluster=oom&at=1999-01-01T00:00:00Z', 'outside the log'],
  ['cluster=oom&at=noon&span=x&until=y&view=constructor', 'RFC 3339'],
  ['cluster=oom&finding=none', 'not in the record'],
  ['cluster=oom&view=cascades&cascade=none', 'not in the record'],
  ['cluster=oom&view=pod&pod=a/b', 'No such pod'],
  ['cluster=oom&view=node&node=none', 'No such node'],
  ['cluster=oom&view=spread&workload=media/deployment/none', 'No workload'],
  ['cluster=oom&view=object&kind=Service&namespace=media&name=none', 'Not in the record'],
  ['cluster=oom&at=2027-01-01T00:00:00Z', 'The record ends at'],
])('%s says what is wrong with it', async (query, words) => {
  const page = await open(query);
  await eventually(() => page.locator('main').textContent()).toContain(words);
});

test.each(DEMO)('every view of %s answers, at its start and at its end', async (name) => {
  const page = await open(`cluster=${name}`);
  await settled(page);
  for (const end of ['End', 'Home']) {
    await page.getByRole('slider').press(end);
    for (const tab of await page.getByRole('navigation', { name: 'Views' }).getByRole('link').all()) {
      await tab.click();
      await settled(page);
      expect(await page.getByRole('alert').allTextContents(), `${await tab.textContent()} at ${end}`).toEqual([]);
    }
  }
});
