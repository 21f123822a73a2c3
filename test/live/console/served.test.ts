import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MARK, withNeighbours } from '../../access/support.js';
import { linesOf } from '../../support/history.js';
import { Script } from '../../support/script/index.js';
import { ScriptedApiServer } from '../../support/scripted-api-server/index.js';
import { dataFolderOf, scratchFolder, startTwin } from '../../support/twin.js';
import { card, eventually, settled, visit } from './visit.js';

async function serve(words: string[], env?: Record<string, string>) {
  const twin = await startTwin(['serve', ...words], { env });
  onTestFinished(async () => void (await twin.stop()));
  return twin;
}

const serveScript = async (script: Script) =>
  serve(['--no-watch', '--data', await dataFolderOf({ test: script.lines })]);

test('behind a token, it asks for it, follows live changes, signs out, and says when contact is lost', async () => {
  const server = await ScriptedApiServer.start();
  onTestFinished(() => server.close());
  const token = 'a-token-for-this-test-only';
  const twin = await serve(['--data', scratchFolder(), '--kubeconfig', server.kubeconfig], { TWIN_TOKEN: token });
  const page = await visit(`${twin.url}/?view=map`, { tolerated: /status of 401|net::ERR_/ });
  const addresses: string[] = [];
  page.on('request', (request) => addresses.push(request.url()));
  const enter = async (text: string) => {
    await page.getByLabel('Token').fill(text);
    await page.keyboard.press('Enter');
  };
  await enter('wrong');
  await page.getByText('The twin refused that token.').waitFor();
  const stream = page.waitForResponse(
    (response) => response.headers()['content-type']?.includes('event-stream') ?? false,
  );
  await enter(token);
  expect((await stream).request().headers().authorization).toBe(`Bearer ${token}`);
  await page.getByRole('button', { name: 'Live', pressed: true }).waitFor();

  const arrival = page.getByRole('article', { name: 'node-1' }).getByRole('listitem').filter({ hasText: 'newcomer' });
  server.cluster.pod('newcomer', 'node-1');
  await arrival.filter({ hasText: 'Serving' }).waitFor();
  server.cluster.delete('Pod', 'shop', 'newcomer');
  await arrival.filter({ hasText: 'Just left' }).waitFor();
  expect([page.url(), ...addresses].join()).not.toContain(token);

  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByLabel('Token').waitFor();
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  await enter(token);
  await page.getByRole('button', { name: 'Live' }).waitFor();

  await twin.stop();
  await page.getByText('Out of contact.').waitFor();
});

test('a team sees its own namespace in every view, and the rest as not its to see', async () => {
  const token = 'a-team-token-for-this-test-only';
  const config = join(scratchFolder(), 'twin.yaml');
  writeFileSync(
    config,
    JSON.stringify({ callers: [{ name: 'shop', sha256: hash('sha256', token), namespaces: ['shop'] }] }),
  );
  const data = await dataFolderOf({ test: withNeighbours(linesOf('memory-pressure'), ['leaky']) });
  const { url } = await serve(['--no-watch', '--data', data, '--config', config]);
  const page = await visit(url, { tolerated: /status of 401/ });
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
  await page.getByText('You see only shop').waitFor();
  const shownAt = async (query: string) => {
    await page.goto(`${url}/?${query}`);
    const text = await (await settled(page)).innerText();
    expect(await page.getByRole('alert').allTextContents(), query).toEqual([]);
    expect(await page.content(), query).not.toContain('hidden~');
    return text;
  };
  for (const view of [
    'findings',
    'map',
    'plan',
    'changes',
    'postmortem',
    'node&node=worker-1',
    'object&kind=deploy&namespace=shop&name=search',
  ])
    expect(await shownAt(`view=${view}`), view).not.toMatch(new RegExp(`${MARK}|Not yours to see`));
  expect(await shownAt('view=cascades')).toMatch(/Culprit\s+a pod of another namespace/);
  for (const query of ['view=plan&plan=rebalance', 'namespace=kube-system', 'view=pod&pod=kube-system/any'])
    expect(await shownAt(query), query).toContain('Not yours to see');
});

test("markup in an Event's message, a label or an eviction stays text", async () => {
  const markup = '<img src=x onerror=alert(1)><script>alert(2)</script><b>bold</b> ![x](/x.png) [link](/away)';
  const script = new Script();
  const [a] = script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a', 'a'], labels: { note: markup } });
  script.wait(30);
  const pod = web.pod('a');
  a.pressure('Memory');
  for (const each of web.pods) each.evictedByKubelet('memory', markup);
  script.wait(30);
  a.condition('Ready', 'False', { message: markup });
  const twin = await serveScript(script.wait(300));

  for (const query of [
    `view=pod&pod=shop/${pod.name}`,
    'view=changes&show=log&kind=Event',
    'view=node&node=a',
    'view=findings',
    'view=postmortem',
  ]) {
    const page = await visit(`${twin.url}/?${query}`);
    const main = await settled(page);
    if (/Event|node/.test(query)) await page.locator('.change summary').first().click();
    await eventually(() => main.textContent()).toContain('<img src=x onerror=alert(1)>');
    await settled(page);
    expect(await main.locator('img, script, a[href="/away"], b:text-is("bold")').count(), query).toBe(0);
  }
});

test('a gap is marked on the timeline, and named when the moment is in it', async () => {
  const script = new Script();
  script.nodes('a');
  const from = script.wait(60).time;
  script.nowMs += 300_000;
  script.note({ type: 'GAP', from, to: script.time, kinds: ['Pod', 'Node'], reason: 'the twin was stopped' });
  const page = await visit((await serveScript(script.wait(60))).url);
  await page.locator('[data-lane=Gaps] .mark').click();
  await eventually(() => page.getByRole('note').first().textContent()).toMatch(
    /This moment is in a gap.*the twin was stopped/,
  );
});

function clusterOf(nodes: number, podsOnEach: number) {
  const script = new Script();
  const names = Array.from(
    { length: nodes },
    (_, index) => script.node(`node-${index}`, { zone: `zone-${index % 3}` }).name,
  );
  const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  for (const nodeName of names)
    for (let index = 0; index < podsOnEach; index++)
      script.add({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { namespace: `team-${index}`, name: `on-${nodeName}` },
        spec: { nodeName, containers: [] },
        status,
      });
  return script.wait(5);
}

test('the map draws each of 9,000 pods on 300 nodes', async () => {
  const page = await visit(`${(await serveScript(clusterOf(300, 30))).url}/?view=map&workload=team-7`);
  await eventually(() => page.locator('.squares > i').count()).toBe(9000);
  expect(await page.locator('.squares > [data-chosen=true]').count()).toBe(300);
  await page.locator('.squares > [data-chosen=true]').first().click();
  await page.getByRole('heading', { name: 'on-node-0' }).waitFor();
});

test('the map of a larger cluster is a summary', async () => {
  const page = await visit(`${(await serveScript(clusterOf(600, 21))).url}/?view=map`);
  await page.getByText('With 600 nodes and 12,600 pods, the map is a summary.').waitFor();
  expect(await card(page, 'zone-0').getByRole('heading').textContent()).toContain('200 nodes · 4,200 pods');
  expect([await page.locator('.squares').count(), await page.locator('.node').count()]).toEqual([0, 72]);
});
