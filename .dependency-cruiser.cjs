// A folder imports only from those before it, and only through their index.ts. See docs/architecture.md.
const LAYERS = [
  'kube',
  'simulator',
  'analysis',
  'planner',
  'log',
  'ingester',
  'projector',
  'alerter',
  'api',
  'server',
  'executor',
  'cli',
  'console',
];
const PURE_LAYERS = LAYERS.slice(0, 4);
const folders = (names) => `^services/(${names.join('|')})/`;

module.exports = {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, index) => ({
      name: `${layer}-imports-upwards-only`,
      from: { path: folders([layer]) },
      to: { path: folders(LAYERS.slice(index + 1)) },
    })),
    {
      name: 'through-the-door',
      from: { path: '^services/([^/]+)/' },
      to: { path: '^services/', pathNot: ['^services/$1/', '^services/[^/]+/index\\.ts$'] },
    },
    {
      name: 'reasoning-is-pure',
      from: { path: folders(PURE_LAYERS) },
      to: { pathNot: ['^services/', '^(node:)?crypto$'] },
    },
    {
      name: 'console-speaks-graphql-only',
      from: { path: folders(['console']) },
      to: { path: '^services/', pathNot: folders(['console', 'kube']) },
    },
    { name: 'no-cycles', from: {}, to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } } },
    { name: 'no-tests-in-source', from: { path: '^services/' }, to: { path: '^(test|bench)/' } },
  ].map((rule) => ({ severity: 'error', ...rule })),
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
