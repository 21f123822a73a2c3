import type { ComponentChildren, VNode } from 'preact';
import type { PodRowsFragment } from '../../api/generated/operations.js';
import { formatBytes } from '../../format.js';
import { NodeLink, PodLink } from '../../ui/links.js';
import { Card, Health, Table } from '../../ui/parts.js';
import { Empty } from '../../ui/states.js';

function memoryOf({ health, usage, requests }: PodRowsFragment['items'][number]): string {
  if (health === 'FAILED' || health === 'SUCCEEDED') return '';
  return usage ? `${formatBytes(usage.memoryBytes)} used` : `${formatBytes(requests.memoryBytes)} requested`;
}

/** `beside`: what the pods do not all share. */
export function PodTable({ pods, beside }: { pods: PodRowsFragment; beside: 'Namespace' | 'Node' }): VNode {
  const { items, totalCount } = pods;
  return (
    <Card title={`Pods (${items.length < totalCount ? `${items.length} of ` : ''}${totalCount})`}>
      {totalCount === 0 ? (
        <Empty icon="map" title="No pods at this moment" />
      ) : (
        <Table columns={['Pod', beside, 'Health', 'kubectl says', 'Memory']} rows={items}>
          {(pod): ComponentChildren[] => [
            <PodLink pod={pod} />,
            beside === 'Node' ? pod.nodeName && <NodeLink name={pod.nodeName} /> : pod.namespace,
            <Health health={pod.health} />,
            pod.status,
            memoryOf(pod),
          ]}
        </Table>
      )}
    </Card>
  );
}
