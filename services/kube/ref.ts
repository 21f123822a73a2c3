/** Names an object. `namespace` is absent for cluster-scoped kinds. */
export interface Ref<Kind extends string = string> {
  readonly kind: Kind;
  readonly namespace?: string;
  readonly name: string;
}

export function refOf<Kind extends string>({ kind, namespace, name }: Ref<Kind>): Ref<Kind> {
  return namespace === undefined ? { kind, name } : { kind, namespace, name };
}

export function nodeRef(name: string): Ref<'Node'> {
  return { kind: 'Node', name };
}

export function keyOf(ref: Ref): string {
  return `${ref.kind}/${ref.namespace ?? ''}/${ref.name}`;
}

export function sameRef(a: Ref | undefined, b: Ref | undefined): boolean {
  return a?.name === b?.name && a?.kind === b?.kind && a?.namespace === b?.namespace;
}

/** Begins each name in a stand-in: an object that the caller may not know by name. No real name can begin so. */
export const STAND_IN_PREFIX = 'hidden~';

export function isStandIn({ namespace, name }: Pick<Ref, 'namespace' | 'name'>): boolean {
  return (namespace ?? name).startsWith(STAND_IN_PREFIX);
}

type Named = Pick<Ref, 'namespace' | 'name'> & { readonly kind?: string };

/** The tag tells one stand-in from the next. */
function standInWords({ kind = 'object', name }: Named): string {
  const noun = kind === 'Pod' ? 'pod' : kind.replace(/\..*/, '');
  const what = kind === 'Namespace' ? '' : `${/^[aeiou]/i.test(noun) ? 'an' : 'a'} ${noun} of `;
  return `${what}another namespace (${name.slice(STAND_IN_PREFIX.length).replace(/(?<=^\w{6})\w*/, '')})`;
}

/** `shop/web`, or `node-1`. */
export function qualifiedName(ref: Named): string {
  if (isStandIn(ref)) return standInWords(ref);
  return ref.namespace === undefined ? ref.name : `${ref.namespace}/${ref.name}`;
}

/** By code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

export function compareRefs(a: Ref, b: Ref): number {
  return (
    compareText(a.namespace ?? '', b.namespace ?? '') || compareText(a.name, b.name) || compareText(a.kind, b.kind)
  );
}

export function uniqueRefs(refs: Iterable<Ref>): Ref[] {
  const byKey = new Map<string, Ref>();
  for (const ref of refs) byKey.set(keyOf(ref), refOf(ref));
  return [...byKey.values()].sort(compareRefs);
}
