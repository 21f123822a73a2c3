import { destination, type Logger, pino, stdTimeFunctions } from 'pino';

export type { Logger };

/** JSON lines on stderr, written at once: threads share the descriptor, and a kill loses nothing. */
export function createLogger(level: string): Logger {
  return pino(
    { level, base: undefined, timestamp: stdTimeFunctions.isoTime, formatters: { level: (name) => ({ level: name }) } },
    destination({ fd: 2, sync: true }),
  );
}

export function logRequestFault(logger: Logger): (error: unknown) => void {
  return (err) => logger.error({ err }, 'A request failed.');
}
