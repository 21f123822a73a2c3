import { readdirSync, readFileSync } from 'node:fs';
import type { CodegenConfig } from '@graphql-codegen/cli';

const PARENTS = 'services/api/graphql/parents';

/** `export type PodParent` in a file of parents/ says what the resolvers of the type Pod are given. */
function mappers(): Record<string, string> {
  return Object.fromEntries(
    readdirSync(PARENTS).flatMap((file) =>
      [...readFileSync(`${PARENTS}/${file}`, 'utf8').matchAll(/^export (?:type|interface) (\w+)Parent\b/gm)].map(
        ([, type]) => [type, `../parents/${file.replace(/\.ts$/, '.js')}#${type}Parent`],
      ),
    ),
  );
}

/** Each operation becomes a string that carries the types of its variables and of its result. */
function operationsIn(folder: string, more: object = {}): CodegenConfig['generates'][string] {
  return {
    documents: `${folder}/*.graphql`,
    plugins: ['typescript-operations', 'typed-document-node'],
    config: {
      documentMode: 'string',
      scalars: { DateTime: 'string', SafeInt: 'number', JSON: 'unknown' },
      strictScalars: true,
      useTypeImports: true,
      disableDescriptions: true,
      ...more,
    },
  };
}

const config: CodegenConfig = {
  schema: 'schema/*.graphql',
  generates: {
    'services/api/graphql/generated/schema.ts': {
      plugins: ['typescript', 'typescript-resolvers'],
      config: {
        contextType: '../../context.js#Context',
        mappers: mappers(),
        scalars: { DateTime: 'number', SafeInt: 'number', JSON: 'unknown' },
        strictScalars: true,
        enumsAsTypes: true,
        immutableTypes: true,
        skipTypename: true,
        useTypeImports: true,
        disableDescriptions: true,
        maybeValue: 'T | null | undefined',
        // See arguments.ts: resolvers never get a null.
        inputMaybeValue: 'T',
      },
    },
    'services/console/api/generated/operations.ts': operationsIn('services/console/api/queries'),
    'services/cli/generated/operations.ts': operationsIn('services/cli/queries', { immutableTypes: true }),
  },
};

export default config;
