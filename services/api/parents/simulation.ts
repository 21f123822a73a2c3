/** What the configuration says about simulating. Plain data: resolvers read it as `context.settings.simulation`. */
export type SimulationSettings = Record<string, never>;
