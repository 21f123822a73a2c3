import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { kubeReviewer } from '../../services/server/kube-auth.js';

const MINUTE_MS = 60_000;
const SECRETS = { cluster: 'prod', kind: 'Secret', group: '', plural: 'secrets', namespace: 'shop' };

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => void vi.useRealTimers());

/** An API server that knows every token but `bad`. */
function setUp() {
  const api = { isAway: false, isBound: true, maySeeSecrets: true, reviews: 0 };
  const reach = () => {
    if (api.isAway) throw new Error('connection refused');
  };
  const decide = async (_subject: unknown, rights: readonly unknown[]): Promise<Record<string, boolean>> =>
    rights.length > 0 ? { 'Secret/shop': api.maySeeSecrets } : {};
  const visitorOf = kubeReviewer({
    graceMs: 60 * MINUTE_MS,
    onAway() {},
    clusters: [
      {
        cluster: 'prod',
        decide,
        async subjectOf(token) {
          reach();
          api.reviews++;
          return token === 'bad' ? undefined : { user: String(token), groups: [] };
        },
        grantOf: async (subject, rights) =>
          api.isBound
            ? { cluster: 'prod', namespaces: [{ name: 'shop' }], rights: await decide(subject, rights) }
            : undefined,
      },
    ],
  });
  const outcomeOf = (token: string) =>
    visitorOf(token)
      .caller()
      .then(
        ({ name }) => name,
        ({ code }) => code,
      );
  return { api, visitorOf, outcomeOf };
}

test('requests that come together, and those soon after, share one review', async () => {
  const { api, outcomeOf } = setUp();
  expect(await Promise.all(['ada', 'ada', 'ada'].map(outcomeOf))).toEqual(['ada', 'ada', 'ada']);
  vi.advanceTimersByTime(10_000);
  expect([await outcomeOf('ada'), api.reviews, await outcomeOf('bad')]).toEqual(['ada', 1, 'UNAUTHENTICATED']);
});

test('no answer is used after a minute, for a namespace or for a kind', async () => {
  const { api, visitorOf, outcomeOf } = setUp();
  const visitor = visitorOf('ada');
  const rights = async () => (await visitor.caller()).grants![0]!.rights;
  await visitor.caller();
  await visitor.decide!([SECRETS]);
  expect(await rights()).toEqual({ 'Secret/shop': true });
  api.maySeeSecrets = false;
  vi.advanceTimersByTime(MINUTE_MS - 10_000);
  expect(await rights()).toEqual({ 'Secret/shop': false });
  api.isBound = false;
  vi.advanceTimersByTime(MINUTE_MS - 10_000);
  expect(await outcomeOf('ada')).toBe('FORBIDDEN');
});

test('while the API server is away, a recent caller goes on for the grace, and a new one is refused', async () => {
  const { api, outcomeOf } = setUp();
  await outcomeOf('ada');
  api.isAway = true;
  vi.advanceTimersByTime(59 * MINUTE_MS);
  expect([await outcomeOf('ada'), await outcomeOf('bob')]).toEqual(['ada', 'BUSY']);
  vi.advanceTimersByTime(2 * MINUTE_MS);
  expect(await outcomeOf('ada')).toBe('BUSY');
});

test('the grace ends as soon as the API server is back', async () => {
  const { api, outcomeOf } = setUp();
  await outcomeOf('ada');
  api.isAway = true;
  vi.advanceTimersByTime(5 * MINUTE_MS);
  expect(await outcomeOf('ada')).toBe('ada');
  Object.assign(api, { isAway: false, isBound: false });
  vi.advanceTimersByTime(15_000);
  expect(await outcomeOf('ada')).toBe('FORBIDDEN');
});
