#!/usr/bin/env node
import { run } from './program.js';

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') console.error(`twin: Cannot write the output: ${error.message}.`);
  process.exit(error.code === 'EPIPE' ? undefined : 1);
});
process.stderr.on('error', () => {});

await run(process.argv.slice(2));
