import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from '../test/support/browser.js';
import { report } from './measure.js';
import { serveImported } from './serving.js';

const WARM_UP_MS = 5000;
const PLAY_MS = 15_000;

/** Replays the map of 300 nodes and 9,000 pods, with the browser and the twin on this one machine. */
export async function consoleFigures(): Promise<void> {
  const twin = await serveImported('usual');
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busyMs = async () =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration')!.value * 1000;
  let frames = 0;
  page.on('requestfinished', (request) => {
    if (request.postData()?.includes('query ClusterMap')) frames++;
  });

  await page.goto(`${twin.url}/?view=map`);
  await page.locator('.squares').first().waitFor();
  await page.getByRole('button', { name: 'Play' }).click();
  await sleep(WARM_UP_MS);
  const [framesBefore, busyBefore] = [frames, await busyMs()];
  await sleep(PLAY_MS);
  report("the console's map in a replay, new states drawn", ((frames - framesBefore) * 1000) / PLAY_MS, 'a second');
  report("the page's main thread meanwhile", (((await busyMs()) - busyBefore) / PLAY_MS) * 100, '% busy');
  await browser.close();
  await twin.stop();
}
