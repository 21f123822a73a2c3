import { type Labels, matches, parseSelector } from '../../kube/index.js';

/** A test for a `selector` argument. A bad selector fails here, even when there is nothing to select from. */
export function selecting(selector: string | undefined): (object: { readonly labels: Labels }) => boolean {
  const parsed = parseSelector(selector ?? '');
  return ({ labels }) => matches(parsed, labels);
}
