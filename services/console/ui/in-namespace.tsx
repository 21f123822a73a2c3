import type { ComponentChildren, VNode } from 'preact';
import { type Session, useSession } from '../timeline/session.js';
import { Link } from './links.js';
import { Empty } from './states.js';

const MOST_OFFERED = 30;

export function isNamespaceUnknown({ place: { namespace }, sight }: Session): boolean {
  return namespace !== undefined && sight?.namespaces?.includes(namespace) === false;
}

/** Nothing is found in a mistyped namespace, which must not read as nothing being wrong. */
export function InNamespace({ children }: { children: ComponentChildren }): VNode {
  const session = useSession();
  const { namespace = '' } = session.place;
  if (!isNamespaceUnknown(session)) return <>{children}</>;
  const isNear = (name: string): number => Number(name.includes(namespace) || name.startsWith(namespace.slice(0, 2)));
  const offered = (session.sight?.namespaces ?? []).toSorted((a, b) => isNear(b) - isNear(a)).slice(0, MOST_OFFERED);
  return (
    <div class="card">
      <Empty icon="search" tone="warning" title={`No namespace “${namespace}” up to this moment`}>
        <span class="chips">
          {offered.map((name) => (
            <Link key={name} to={{ namespace: name }}>
              {name}
            </Link>
          ))}
          <Link to={{ namespace: undefined }}>All namespaces</Link>
        </span>
      </Empty>
    </div>
  );
}
