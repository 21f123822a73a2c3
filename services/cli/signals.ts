import { closeSync } from 'node:fs';

/** Resolves at the first SIGTERM or SIGINT. A second one ends the process at once. */
export function untilAskedToStop(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    const stop = (signal: NodeJS.Signals): void => {
      process.off('SIGTERM', stop).off('SIGINT', stop);
      resolve(signal);
    };
    process.on('SIGTERM', stop).on('SIGINT', stop);
  });
}

/** Resolves at the first SIGHUP. Later ones are ignored: a dropped session sends one from the shell and one from the kernel. */
export async function untilHungUp(): Promise<void> {
  await new Promise((resolve) => process.on('SIGHUP', resolve));
  // As it exits, Node restores the modes of a terminal that is still open, and aborts if that terminal has gone.
  process.once('exit', () => {
    for (const descriptor of [0, 1, 2]) closeSync(descriptor);
  });
}
