import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../../support/browser.js';

const PATIENCE_MS = 120_000;

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** The test fails if the page logs an error other than `tolerated`, throws, or asks another host for anything. */
export async function visit(address: string, options: BrowserContextOptions & { tolerated?: RegExp } = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(String(error)));
  context.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(address).origin) faults.push(`A request to ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults.filter((fault) => !options.tolerated?.test(fault))).toEqual([]);
  });
  await page.goto(address);
  return page;
}

export function eventually<Value>(ask: () => Promise<Value> | Value) {
  return expect.poll(ask, { timeout: PATIENCE_MS, interval: 100 });
}

/** Waits until the view has answered, and for the present question. */
export async function settled(page: Page): Promise<Locator> {
  await page.locator('main .loaded, main .empty').first().waitFor();
  await eventually(() => page.locator('[aria-busy=true]').count()).toBe(0);
  return page.locator('main');
}

export const momentOf = async (page: Page) => Number(await page.getByRole('slider').getAttribute('aria-valuenow'));

export const parameter = (page: Page, name: string) => new URL(page.url()).searchParams.get(name);

export const card = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
