import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { truthOf } from '../../support/history.js';
import { Script } from '../../support/script/index.js';
import { dataFolderOf, runTwin, type Server, startTwin } from '../../support/twin.js';
import { card, eventually, momentOf, parameter, settled, visit } from './visit.js';

const GKE = ['x7k2', 'm4q9', 'b8zt'].map((end) => `gke-prod-europe-west1-default-pool-1a2b3c4d-${end}`);

/** Long names, no zones, a pod that nothing replaces, a lone replica, a name borne 25 times, and a deleted node. */
function oddities() {
  const script = new Script();
  for (const name of GKE) script.node(name);
  const doomed = script.node('gke-prod-europe-west1-default-pool-1a2b3c4d-gone');
  script.namespace('shop');
  script.deployment('web', { on: GKE });
  script.pod('loner').bind(GKE[0]!).ready();
  script.pod('stranded').bind(doomed.name).ready();
  for (let turn = 1; turn < 25; turn++) script.wait(2).pod('db-0').bind(GKE[1]!).ready().delete();
  script
    .pod('db-0', { labels: { turn: 'last' } })
    .bind(GKE[1]!)
    .ready();
  doomed.remove();
  return script.wait(5).lines;
}

function nodesOnly() {
  const script = new Script();
  script.nodes('a');
  return script.lines.filter(({ object }: any) => object?.kind === 'Node');
}

let twin: Server;
beforeAll(async () => {
  const recordings = ['everyday', 'memory-pressure', 'new-node', 'oom', 'rolling-drain', 'stuck-terminating'];
  const data = await dataFolderOf(...recordings, { odd: oddities(), 'nodes-only': nodesOnly(), broken: nodesOnly() });
  writeFileSync(join(data, 'broken/log.sqlite'), 'not a database'.repeat(1000));
  twin = await startTwin(['serve', '--no-watch', '--data', data]);
});
afterAll(() => twin?.stop());

const at = (clock: string) => `2026-12-25T${clock}Z`;
const open = (query: string) => visit(`${twin.url}/?${query}`);
const openOnPhone = (query: string) => visit(`${twin.url}/?${query}`, { viewport: { width: 390, height: 844 } });
const tab = (page: Page, name: string) => page.getByRole('navigation', { name: 'Views' }).getByText(name).click();
const textOf = async (page: Page) => (await settled(page)).innerText();
const greenChecks = (page: Page) => page.locator('main .empty.tone-good');
const topOf = async (part: Locator) => (await part.boundingBox())!.y;

describe('the diagnosis leads', () => {
  test('with the suspect edit as a before and after, the remedy and the findings', async () => {
    const page = await open('cluster=everyday');
    await settled(page);
    await page.keyboard.press('/');
    await page.getByRole('combobox', { name: 'Name', exact: true }).fill('team-5/orders');
    await page.keyboard.press('Enter');
    const diagnosis = card(page, 'Diagnosis');
    await diagnosis.getByText('kubectl -n team-5 rollout undo deployment/orders').waitFor();
    expect(await diagnosis.locator('.lines', { hasText: 'limits.memory' }).innerText()).toMatch(/− 512Mi\n\+ 64Mi/);
    await diagnosis.getByRole('link', { name: /Stalled/ }).click();
    await page.getByRole('article').getByRole('heading', { name: 'Stalled' }).waitFor();
  });

  test('for a subject of any kind', async () => {
    const page = await open('cluster=everyday');
    const cases = truthOf('everyday').cases.filter(({ subject }: any) => !subject.startsWith('Deployment/'));
    expect(cases.length).toBeGreaterThan(3);
    for (const { namespace, subject, verdict } of cases) {
      const [kind, name] = subject.split('/');
      await page.goto(
        `${twin.url}/?${new URLSearchParams({ cluster: 'everyday', view: 'object', kind, namespace, name })}`,
      );
      expect((await card(page, 'Diagnosis').locator('header .badge').first().innerText()).toUpperCase()).toContain(
        verdict,
      );
      await card(page, 'History').locator('.change').first().waitFor();
    }
  });

  test("on a stuck pod's page with its finalizer, and on a culprit's with its cascade", async () => {
    const page = await open('cluster=stuck-terminating&view=pod&pod=billing/backup');
    expect(await card(page, 'Diagnosis').locator('.summary').innerText()).toContain('example.com/snapshot');
    expect(await card(page, 'Diagnosis').locator('.remedy').innerText()).toContain('finalizers');
    await page.goto(`${twin.url}/?cluster=memory-pressure&view=pod&pod=shop/leaky-686845c96b-rlhqb`);
    await page.getByText('Culprit of a cascade').waitFor();
    expect(await card(page, 'At this moment').innerText()).not.toContain('Usage');
    await page.getByRole('link', { name: /Culprit.*Memory pressure/ }).click();
    await card(page, 'Evictions').waitFor();
  });
});

describe('edits', () => {
  test('have a lane, and Changes shows those between two moments', async () => {
    const page = await open('cluster=rolling-drain');
    await page.locator('[data-lane=Edits] .mark[title*="node-2: cordoned"]').click();
    await eventually(() => page.locator('.edit').first().innerText()).toMatch(/node-2\s+cordoned/);
    for (const [label, clock] of [
      ['To', '11:43:20'],
      ['From', '11:43:00'],
    ] as const) {
      await page.getByLabel(label, { exact: true }).fill(clock);
      await page.keyboard.press('Enter');
    }
    await eventually(() => page.locator('.edit > .path').allInnerTexts()).toEqual([
      expect.stringMatching(/node-3\s+cordoned/),
    ]);
  });
});

describe('plans', () => {
  test('a pasted manifest is simulated, a broken one is named, and a Secret is not sent', async () => {
    const page = await open('cluster=new-node&view=plan&plan=apply');
    let sent = '';
    page.on('request', (request) => {
      sent += request.postData();
    });
    const simulate = async (text: string) => {
      await page.getByLabel('YAML or JSON').fill(text);
      await page.getByRole('button', { name: 'Simulate' }).click();
    };
    await simulate('kind: [Pod');
    expect(await page.getByRole('alert').innerText()).toContain('line 1');
    await simulate(`
apiVersion: v1
kind: Secret
metadata: {name: key}
stringData: {password: hunter2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: huge}
spec:
  selector: {matchLabels: {app: huge}}
  template:
    metadata: {labels: {app: huge}}
    spec: {containers: [{name: a, image: a, resources: {requests: {memory: 9Ti}}}]}`);
    await card(page, 'Moves').getByText('Nowhere').waitFor();
    expect(sent).toContain('9Ti');
    expect(sent + page.url()).not.toContain('hunter2');
  });

  test.each([
    ['plan=consolidate&survive=node', 'consolidate --survive node'],
    ['plan=rebalance&goals=preferences', 'rebalance --goals rules,spread,load,preferences'],
    ['plan=drain&nodes=node-3', 'drain node-3 --stay-out'],
  ])('the command of %s gives the plan of that moment', async (query, start) => {
    const page = await open(`cluster=rolling-drain&view=plan&at=${at('11:43:05')}&${query}`);
    const command = await card(page, 'The same plan in a terminal').locator('code').innerText();
    expect(command).toBe(`twin ${start} --server ${twin.url} --cluster rolling-drain --at ${at('11:43:05')}`);
    const { stdout } = await runTwin([...command.split(' ').slice(1), '-o', 'json']);
    expect(await card(page, 'Moves').locator('tbody tr').count()).toBe(JSON.parse(stdout).moves.length);
  });

  test('what a drain cannot do, and its downtime, stand above the command', async () => {
    const page = await open(`cluster=odd&view=plan&plan=drain&nodes=${GKE[0]},${GKE[2]}`);
    const isAboveCommand = async (title: string) =>
      (await topOf(card(page, title))) < (await topOf(card(page, 'Apply it')));
    expect(await isAboveCommand('This drain cannot be done in full')).toBe(true);
    await page.getByLabel('evicting pods that nothing replaces').check();
    expect(await card(page, 'This plan causes downtime').innerText()).toContain('loner');
    expect(await isAboveCommand('This plan causes downtime')).toBe(true);
    expect(await card(page, 'Apply it').innerText()).toContain('--ownerless --apply');
  });
});

describe('the future stays out', () => {
  test('of cascades, spread, findings and search', async () => {
    const page = await open(
      `cluster=rolling-drain&view=cascades&at=${at('11:43:05')}&workload=shop/deployment/checkout`,
    );
    await card(page, 'Evictions').waitFor();
    expect(await textOf(page)).not.toContain('on node-3');
    for (const name of ['Spread', 'Findings', 'Changes']) {
      await tab(page, name);
      await eventually(() => page.locator('main time').count()).toBeGreaterThan(0);
      expect(await textOf(page), name).not.toMatch(/Outage|, for \d|Resolved/);
      const times = await page
        .locator('main time')
        .evaluateAll((all) => all.map((each) => each.getAttribute('datetime')!));
      expect(
        times.filter((time) => time > at('11:43:05')),
        name,
      ).toEqual([]);
    }
    const { cluster } = await twin.query(
      `{ cluster(name: "rolling-drain", at: {time: "${at('11:43:05')}"}) { pods(selector: "app=checkout") { items { name } } } }`,
    );
    await page.keyboard.press('/');
    await page.getByRole('combobox', { name: 'Name', exact: true }).fill(cluster.pods.items[0].name);
    expect(await page.getByRole('dialog').getByRole('option').innerText()).not.toContain('Deleted');
  });

  test('of a finding or a cascade that was chosen at a later moment', async () => {
    const page = await open('cluster=rolling-drain');
    const back = async () => {
      await page.getByRole('button', { name: /UTC/ }).click();
      await page.keyboard.type('11:42:00\n');
    };
    await page.getByRole('link', { name: /Outage/ }).click();
    await back();
    await page.getByText('Not yet open at this moment').waitFor();
    expect(await page.getByRole('article').innerText()).not.toMatch(/\d+s\b|resolved/i);
    await page.locator('[data-lane=Cascades] .mark', { hasText: 'node-3' }).click();
    await card(page, 'Drain on node-3').waitFor();
    await back();
    await page.getByText('This cascade has not begun').waitFor();
  });
});

describe('no false all-clear', () => {
  test('in the first seconds of an outage, although there is one when all is well', async () => {
    const page = await open('cluster=rolling-drain');
    await greenChecks(page).waitFor();
    await page.goto(`${twin.url}/?cluster=rolling-drain&at=${at('11:43:12')}`);
    expect(await card(page, 'Not serving at this moment').innerText()).toContain('shop/checkout');
    expect(await greenChecks(page).count()).toBe(0);
  });

  test('for a mistyped namespace, to which those that exist are offered', async () => {
    const page = await open('cluster=rolling-drain&view=postmortem&namespace=shpo');
    await page.getByText('No namespace “shpo”').waitFor();
    expect(await page.getByRole('button', { name: 'Download' }).isDisabled()).toBe(true);
    await page.goto(`${twin.url}/?cluster=rolling-drain&namespace=shpo`);
    await page.getByText('No namespace “shpo”').waitFor();
    expect(await greenChecks(page).count()).toBe(0);
    await page.getByRole('link', { name: 'shop', exact: true }).click();
    await page.getByText('No open finding affects shop').waitFor();
  });

  test('for a namespace in which something fails without a finding', async () => {
    const page = await open('cluster=everyday&namespace=team-9');
    expect(await card(page, 'Failing').innerText()).toContain('team-9/main');
    expect(await greenChecks(page).count()).toBe(0);
  });

  test('where pods were not recorded', async () => {
    const page = await open('cluster=nodes-only');
    await page.getByText('Pods were not recorded').first().waitFor();
    await page.getByText('This is no all-clear').waitFor();
    expect(await greenChecks(page).count()).toBe(0);
  });

  test('for a silent node, in any view', async () => {
    const page = await open(`cluster=oom&at=${at('11:52:18')}&workload=media/deployment/transcoder`);
    const first = page.locator('main .list a').first();
    expect(await first.innerText()).toMatch(/worker-3.*has not answered/s);
    await first.click();
    expect(await card(page, 'At this moment').locator('.badge').allInnerTexts()).toEqual(['Silent']);
    await tab(page, 'Spread');
    await page
      .getByRole('note')
      .filter({ hasText: /silent/ })
      .waitFor();
  });

  test('for the pods of a deleted node', async () => {
    const page = await open('cluster=odd&view=node&node=gke-prod-europe-west1-default-pool-1a2b3c4d-gone');
    await card(page, 'Pods that it held when it was deleted').getByText('stranded').waitFor();
    expect(await textOf(page)).not.toContain('Serving');
  });
});

describe('typing', () => {
  test('the clock takes what --at takes, says what is outside the record, and Back undoes it', async () => {
    const page = await open('cluster=rolling-drain');
    const type = async (text: string) => {
      await page.getByRole('button', { name: /UTC/ }).click();
      await page.keyboard.type(`${text}\n`);
    };
    await type('11:43:05');
    await eventually(() => momentOf(page)).toBe(Date.parse(at('11:43:05')));
    await type('2026-12-25T12:42:00+01:00');
    await eventually(() => momentOf(page)).toBe(Date.parse(at('11:42:00')));
    await type('40');
    await eventually(() => parameter(page, 'at')).toBe('40');
    for (const [text, words] of [
      ['09:00', 'is outside the record, which runs from 2026-12-25T11:41'],
      ['99999', 'is outside the record'],
      ['noon', 'Expected a time'],
    ] as const) {
      await type(text);
      expect(await page.getByRole('alert').innerText()).toContain(words);
      await page.keyboard.press('Escape');
    }
    await page.goBack();
    await eventually(() => momentOf(page)).toBe(Date.parse(at('11:42:00')));
  });

  test('the Namespace field keeps every letter while the page changes under it', async () => {
    const page = await open('cluster=everyday');
    await page.getByRole('button', { name: 'Play' }).click();
    await page.getByLabel('Namespace').pressSequentially('kube-system', { delay: 40 });
    await page.keyboard.press('Enter');
    expect(await page.getByLabel('Namespace').inputValue()).toBe('kube-system');
    await eventually(() => parameter(page, 'namespace')).toBe('kube-system');
  });

  test('Space plays after a click on a button, and presses a button that Tab reached', async () => {
    const page = await open('cluster=everyday&view=map');
    await page.getByRole('button', { name: 'More rows of marks' }).click();
    await page.keyboard.press('Space');
    await page.getByRole('button', { name: 'Pause' }).waitFor();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Shift+Tab');
    await page.keyboard.press('Space');
    await page.getByRole('button', { name: 'More rows of marks' }).waitFor();
    await page.getByRole('button', { name: 'Pause' }).waitFor();
  });

  test('"Created" leads to a moment at which the pod exists, or nowhere', async () => {
    const page = await open('cluster=memory-pressure&view=pod&pod=shop/leaky-686845c96b-rlhqb');
    const created = page.locator('.facts > div', { hasText: 'Created' });
    await created.waitFor();
    expect(await created.getByRole('link').count()).toBe(0);
    await page.getByRole('link', { name: 'leaky-686845c96b-cfvjc' }).click();
    await created.getByRole('link').click();
    await eventually(() => card(page, 'At this moment').innerText()).toContain('Pending');
  });

  test('each of 25 pods of one name has its history', async () => {
    const page = await open('cluster=odd&view=pod&pod=shop/db-0');
    await page.getByText('turn=last').waitFor();
    expect(await card(page, 'History').locator('.change').count()).toBeGreaterThan(0);
    await page.getByLabel('Pods of this name').selectOption({ index: 24 });
    await page.getByText('A later pod has taken this name').waitFor();
    await card(page, 'History')
      .getByText(/deleted/)
      .last()
      .waitFor();
  });
});

describe('real names and small screens', () => {
  test.each(['view=map', 'view=plan&plan=drain'])('%s keeps the part of a long name that differs', async (query) => {
    const page = await openOnPhone(`cluster=odd&${query}`);
    const name = page.getByRole('img', { name: GKE[0] });
    await name.waitFor();
    const [head, telling] = await name
      .locator('> span')
      .evaluateAll((parts) => parts.map((part) => [part.textContent, part.scrollWidth > part.clientWidth]));
    expect([head, telling]).toEqual([
      [GKE[0]!.slice(0, -4), true],
      ['x7k2', false],
    ]);
  });

  test('on a phone, nothing is cut and what is tapped comes into sight', async () => {
    const page = await openOnPhone('cluster=oom&view=map');
    await page.locator('.pod a').last().click();
    await card(page, 'History').waitFor();
    expect(await page.evaluate(() => scrollY)).toBe(0);
    expect((await page.locator('.change .what').first().boundingBox())!.width).toBeGreaterThan(250);

    await tab(page, 'Findings');
    await page.locator('.list a').last().click();
    await eventually(async () => Math.abs(await topOf(page.getByRole('article')))).toBeLessThan(100);

    for (const view of ['cascades', 'postmortem', 'plan&plan=rebalance', 'node&node=worker-1']) {
      await page.goto(`${twin.url}/?cluster=memory-pressure&view=${view}`);
      await page.locator('main td[data-column]').first().waitFor();
      const cut = await page
        .locator('td[data-column], .tabs a')
        .evaluateAll((cells) => cells.filter((cell) => cell.getBoundingClientRect().right > 390).length);
      expect([cut, await page.evaluate(() => document.documentElement.scrollWidth)], view).toEqual([0, 390]);
    }
  });

  test('a postmortem prints on as many pages as it needs', async () => {
    const page = await open('cluster=everyday&view=postmortem');
    await page.getByRole('article').waitFor();
    expect((await page.pdf()).toString('latin1').match(/\/Type \/Page\b/g)!.length).toBeGreaterThan(2);
  });

  test('spread by zone says that there are no zones', async () => {
    const page = await open('cluster=odd&view=spread&workload=shop/deployment/web&by=zone');
    await page.getByText('No node of these pods has a zone label').waitFor();
  });
});

test('a failing cluster is named as such, and the others are served', async () => {
  const page = await open('');
  await card(page, 'Open').waitFor();
  await page.getByLabel('Cluster').selectOption({ label: 'broken (failing)' });
  await page.getByRole('alert').waitFor();
  await page.getByLabel('Cluster').selectOption('oom');
  await page.getByText('worker-3').first().waitFor();
});
