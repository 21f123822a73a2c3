import { InputError } from '../../kube/index.js';
import type { Context } from './context.js';

export function assertScopeFits({ recorder, feeds }: Context): void {
  if (!feeds.major.some(({ name }) => name === 'Pod')) {
    throw new InputError(
      'A watch cannot do without pods: its contact and readiness rest on them. Change --skip-kinds.',
    );
  }
  if (!feeds.namespaces || recorder.end.knownOf('Node').length === 0) return;
  throw new InputError(
    'The whole cluster was recorded under this name, and --namespace would make the rest of it look deleted. ' +
      'Record the namespaces apart, with another --cluster name or --data folder.',
  );
}

/** What an earlier run recorded outside the watched namespaces would otherwise pass for current for ever. */
export function narrowLog(context: Context): void {
  const { recorder, feeds } = context;
  const { namespaces } = feeds;
  if (!namespaces) return;
  const outside = recorder.end
    .knownKinds()
    .flatMap((kind) => recorder.end.knownOf(kind))
    .filter(({ namespace }) => namespace === undefined || !namespaces.includes(namespace));
  for (const ref of outside) recorder.vanished(context.now(), ref, true);
}
