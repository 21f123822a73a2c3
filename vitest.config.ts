import { defineConfig } from 'vitest/config';

const LIVE_TESTS = 'test/live/**/*.test.ts';
const PATIENT_POLLS = { poll: { timeout: 120_000 } };

// The time limits only end a test that hangs: speed is measured in bench/.
export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: [LIVE_TESTS],
          expect: PATIENT_POLLS,
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
      {
        test: {
          name: 'live',
          include: [LIVE_TESTS],
          expect: PATIENT_POLLS,
          testTimeout: 900_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
