import type { Resolvers } from '../generated/schema.js';

export const resolvers: Resolvers = {
  Query: {
    viewer: (_root, _arguments, context) => ({
      name: context.caller.name,
      clusters: context
        .everyNewest()
        .map((view) => ({ name: view.history.cluster, namespaces: context.namespacesOf(view) })),
    }),
  },
};
