import { BREAK, type DocumentNode, type GraphQLSchema, TypeInfo, visit, visitWithTypeInfo } from 'graphql';

/** Whether it selects a field that the schema marks `@heavy`. */
export function isHeavy(document: DocumentNode, schema: GraphQLSchema): boolean {
  const types = new TypeInfo(schema);
  let isFound = false;
  const Field = (): unknown => {
    isFound = types.getFieldDef()?.astNode?.directives?.some(({ name }) => name.value === 'heavy') ?? false;
    return isFound ? BREAK : undefined;
  };
  visit(document, visitWithTypeInfo(types, { Field }));
  return isFound;
}
