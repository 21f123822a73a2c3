import { isReady, type Lab } from './index.js';

/** The fewest ready pods that each app has had, by the API server's own listings, until `stop`. */
export function watchReadiness(lab: Lab, namespace: string, apps: string[]) {
  const fewest = Object.fromEntries(apps.map((app) => [app, Number.POSITIVE_INFINITY]));
  let stopped = false;
  const watching = (async () => {
    while (!stopped) {
      const ready = (await lab.pods(namespace)).filter(isReady);
      for (const app of apps)
        fewest[app] = Math.min(fewest[app]!, ready.filter(({ metadata }) => metadata.labels.app === app).length);
      await new Promise((resolve) => setTimeout(resolve, 150));
    }
  })();
  return async () => {
    stopped = true;
    await watching;
    return fewest;
  };
}
