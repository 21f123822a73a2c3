import type { VNode } from 'preact';
import { PostmortemDocument } from '../api/generated/operations.js';
import { useQuery } from '../api/use-query.js';
import { dayOf } from '../format.js';
import { useSession } from '../timeline/session.js';
import { CopyButton } from '../ui/controls.js';
import { NamespaceField } from '../ui/fields.js';
import { Icon } from '../ui/icon.js';
import { InNamespace, isNamespaceUnknown } from '../ui/in-namespace.js';
import { Link } from '../ui/links.js';
import { Markdown } from '../ui/markdown.js';
import { Page } from '../ui/parts.js';
import { Loaded } from '../ui/states.js';

const DOWNLOAD_STARTS_WITHIN_MS = 10_000;

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'text/markdown' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_STARTS_WITHIN_MS);
}

export function PostmortemView(): VNode {
  const session = useSession();
  const { untilMoment, place, head, timeMs } = session;
  const { namespace, finding } = place;
  const query = useQuery(PostmortemDocument, { ...untilMoment.variables, namespace, finding }, untilMoment.refresh);
  const text = query.error || query.isStale || isNamespaceUnknown(session) ? undefined : query.data?.cluster.postmortem;
  const tools = (
    <>
      {finding ? <Link to={{ finding: undefined }}>Include every incident</Link> : <NamespaceField />}
      {text && <CopyButton text={(): string => text} label="Copy the Markdown" />}
      <button
        type="button"
        class="button primary"
        disabled={!text}
        onClick={(): void => download(`postmortem-${head.name}-${dayOf(timeMs)}.md`, text ?? '')}
      >
        <Icon name="download" />
        Download
      </button>
    </>
  );
  return (
    <Page
      title="Postmortem"
      lead={finding ? 'One incident, up to this moment.' : 'From the start of the timeline to this moment.'}
      tools={tools}
    >
      <InNamespace>
        <Loaded query={query}>{({ cluster }): VNode => <Markdown text={cluster.postmortem} />}</Loaded>
      </InNamespace>
    </Page>
  );
}
