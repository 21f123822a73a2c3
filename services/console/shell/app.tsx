import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { access, submitToken } from '../api/client.js';
import { ClustersDocument } from '../api/generated/operations.js';
import { useQuery } from '../api/use-query.js';
import { currentPlace, type Place, slide } from '../place.js';
import { useStore } from '../store.js';
import { useHead } from '../timeline/session.js';
import { Command } from '../ui/controls.js';
import { Empty, Loaded } from '../ui/states.js';
import { Brand, ClusterPicker } from './header.js';
import { Workspace } from './workspace.js';

const RETRY_EMPTY_MS = 3000;

function Lobby({ children }: { children: ComponentChildren }): VNode {
  return (
    <main class="lobby">
      <Brand />
      {children}
    </main>
  );
}

function TokenPrompt({ wasRefused }: { wasRefused: boolean }): VNode {
  return (
    <form
      class="card token"
      onSubmit={(event): void => {
        event.preventDefault();
        submitToken(String(new FormData(event.currentTarget).get('token')).trim());
      }}
    >
      <h1>This twin needs a token</h1>
      <p>
        It is the server’s <code>TWIN_TOKEN</code>, or what its token file holds. It is kept until you close this tab.
      </p>
      <label>
        Token
        <input
          name="token"
          type="password"
          required
          pattern="[ -~]+"
          autocomplete="current-password"
          ref={(input): void => input?.focus()}
        />
      </label>
      {wasRefused && (
        <p class="note tone-critical" role="alert">
          The twin refused that token.
        </p>
      )}
      <button type="submit" class="button primary">
        Open the console
      </button>
    </form>
  );
}

function ClusterConsole({ name, names, place }: { name: string; names: string[]; place: Place }): VNode {
  const head = useHead(name, !place.at);
  if (head.data) return <Workspace place={place} newest={head.data} names={names} contactError={head.error} />;
  return (
    <Lobby>
      <Loaded query={head}>{(): null => null}</Loaded>
      {head.error && <ClusterPicker names={names} chosen={name} />}
    </Lobby>
  );
}

function Clusters(): VNode {
  const place = useStore(currentPlace);
  const clusters = useQuery(ClustersDocument, {});
  const names = clusters.data?.clusters.map(({ name }) => name) ?? [];
  const [first] = names;
  useEffect(() => {
    if (first && !place.cluster) slide({ cluster: first });
    const timer = clusters.data && !first ? setTimeout(clusters.retry, RETRY_EMPTY_MS) : undefined;
    return (): void => clearTimeout(timer);
  }, [clusters.data, place.cluster]);

  const name = place.cluster ?? first;
  if (first && name) return <ClusterConsole key={name} name={name} names={names} place={place} />;
  return (
    <Lobby>
      <Loaded query={clusters}>
        {(): VNode => (
          <Empty icon="clock" title="Nothing is recorded yet">
            This page opens as soon as a cluster’s first changes arrive. To look around meanwhile, run
            <Command text="twin demo" />
          </Empty>
        )}
      </Loaded>
    </Lobby>
  );
}

export function App(): VNode {
  const state = useStore(access);
  if (state === 'open') return <Clusters />;
  return (
    <Lobby>
      <TokenPrompt wasRefused={state === 'refused'} />
    </Lobby>
  );
}
