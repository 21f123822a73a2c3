import type { VNode } from 'preact';
import { hasToken, signOut } from '../api/client.js';
import type { ClustersQuery } from '../api/generated/operations.js';
import { addressOf, go, viewOf } from '../place.js';
import { useSession } from '../timeline/session.js';
import { CopyButton, IconButton } from '../ui/controls.js';
import { Icon } from '../ui/icon.js';
import { Link } from '../ui/links.js';
import { toggleTheme } from './theme.js';

export const TABS = ['findings', 'map', 'cascades', 'spread', 'plan', 'changes', 'postmortem'] as const;

export function Brand(): VNode {
  return (
    <span class="brand">
      <img src="favicon.svg" alt="" />
      <span>cluster-twin</span>
    </span>
  );
}

export function SignOut(): VNode | null {
  return hasToken() ? <IconButton icon="leave" label="Sign out" onClick={signOut} /> : null;
}

export interface ClusterNames {
  readonly answering: readonly string[];
  readonly failing: readonly string[];
  /** What the caller may read of each. */
  readonly rights: ClustersQuery['viewer']['clusters'];
}

export function ClusterPicker({ names, chosen }: { names: ClusterNames; chosen: string }): VNode {
  const choose = (cluster: string): void =>
    go({
      cluster,
      view: 'findings',
      finding: undefined,
      namespace: undefined,
      at: undefined,
      span: undefined,
      until: undefined,
      workload: undefined,
    });
  return (
    <select
      class="cluster"
      aria-label="Cluster"
      value={chosen}
      onChange={(event): void => choose(event.currentTarget.value)}
    >
      {[...new Set([...names.answering, ...names.failing, chosen])].map((name) => (
        <option key={name} value={name}>
          {name}
          {names.failing.includes(name) && ' (failing)'}
        </option>
      ))}
    </select>
  );
}

export function Header({ names, onOpen }: { names: ClusterNames; onOpen(dialog: 'search' | 'keys'): void }): VNode {
  const { place, head } = useSession();
  const pinnedAddress = (): string =>
    new URL(addressOf(place, { at: place.at ?? String(head.sequence) }), location.href).href;
  return (
    <header class="top">
      <Brand />
      <ClusterPicker names={names} chosen={head.name} />
      <nav class="tabs" aria-label="Views">
        {TABS.map((view) => (
          <Link key={view} to={{ view }} current={view === viewOf(place)}>
            <Icon name={view} />
            <span>{view.charAt(0).toUpperCase() + view.slice(1)}</span>
          </Link>
        ))}
      </nav>
      <button type="button" class="button search-button" aria-label="Search" onClick={(): void => onOpen('search')}>
        <Icon name="search" />
        <span>Search</span>
        <kbd>/</kbd>
      </button>
      <div class="button-row quiet">
        <CopyButton icon="link" label="Copy a link to this moment" text={pinnedAddress} />
        <IconButton icon="keyboard" label="Keyboard shortcuts" keys="?" onClick={(): void => onOpen('keys')} />
        <IconButton icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
        <SignOut />
      </div>
    </header>
  );
}
