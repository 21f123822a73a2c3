import type { Action, Command } from './command.js';

/** Every command with its line in `twin --help`, by heading. Each is the default export of commands/NAME.ts. */
export const COMMANDS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'Record:': {
    serve: 'watch clusters, and serve the API and the console',
    demo: 'serve recorded incidents, with no cluster',
    start: 'serve the current cluster or, where there is none, the demo',
    import: 'read recordings, dumps, support bundles and audit logs',
    export: 'write a slice of the log that imports elsewhere',
    ingest: 'watch a cluster, and write its log to Kafka',
  },
  'What happened:': {
    get: 'list any recorded kind, or print an object, at any moment',
    why: 'say what is wrong with a workload, since when, and because of what',
    findings: 'list what is wrong, worst first',
    cascades: 'list evictions by root cause',
    spread: 'show how pods were spread over nodes or zones',
    edits: 'list what people and pipelines changed, and who did it',
    diff: 'show what differs between two moments',
    replay: 'play the changes of a stretch of time again, or follow them live',
    postmortem: 'write up an incident in Markdown',
    query: 'run a GraphQL query or subscription',
  },
  'What would happen, and what to do:': {
    'what-if': 'simulate drains, failures, scaling and new nodes',
    resilience: 'show what the loss of each zone or node would take down',
    rebalance: 'plan pod moves that mend rules, spread and load; optionally apply them',
    drain: 'plan a drain that keeps every workload up; optionally apply it',
    consolidate: 'find the nodes that can be given up; optionally empty them',
    guard: 'keep new pods off nodes that are short of memory',
  },
  'With your own tools:': {
    shell: 'run kubectl, k9s or a shell against any moment',
    kubeconfig: 'print a kubeconfig for a running twin, at any moment',
    mcp: 'answer an AI assistant over the Model Context Protocol',
  },
  'Care:': {
    alerts: 'test alert receivers, and try routes on the stored history',
    rebuild: 'make the history again from the log',
    verify: 'check the log, and the history against it',
    repair: 'give up damaged records, and keep the rest',
    backup: 'copy the data folder while the twin runs',
  },
};

export async function loadCommand(name: string): Promise<Command> {
  const path = `./commands/${name}.js`;
  return (await import(path)).default;
}

/** All that can be run, each under its words: `get pods`. */
export async function everyAction(): Promise<[path: string, Action][]> {
  const actions: [string, Action][] = [];
  for (const name of Object.values(COMMANDS).flatMap(Object.keys)) {
    const command = await loadCommand(name);
    if ('commands' in command)
      for (const [word, action] of Object.entries(command.commands)) actions.push([`${name} ${word}`, action]);
    if ('run' in command) actions.push([name, command]);
  }
  return actions;
}
