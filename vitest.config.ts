import { defineConfig } from 'vitest/config';

const LIVE_TESTS = 'test/live/**/*.test.ts';

// The time limits only end a test that hangs: speed is measured in bench/.
export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: [LIVE_TESTS],
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
      {
        test: {
          name: 'live',
          include: [LIVE_TESTS],
          testTimeout: 900_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
