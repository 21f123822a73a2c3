import { type Fields, fieldsOf, itemsOf, textsOf } from '../../../kube/index.js';
import {
  Age,
  type Columns,
  either,
  firstOf,
  joined,
  labels,
  lowerCase,
  Name,
  NONE,
  selector,
  sortedSet,
  text,
  texts,
  UNSET,
  when,
} from './cells.js';

function balancersOf({ status }: Fields): string[] {
  const entries = itemsOf(fieldsOf(fieldsOf(status).loadBalancer).ingress);
  return sortedSet(entries.flatMap(({ ip, hostname }) => textsOf([ip || hostname])));
}

function externalAddresses(service: Fields): string {
  const { type, externalName, externalIPs } = fieldsOf(service.spec);
  if (type === 'ExternalName') return String(externalName);
  if (type !== 'LoadBalancer') return textsOf(externalIPs).join(',') || NONE;
  return [...balancersOf(service), ...textsOf(externalIPs)].join(',') || '<pending>';
}

function servicePorts({ spec }: Fields): string {
  const ports = itemsOf(fieldsOf(spec).ports);
  return (
    ports
      .map(({ port, nodePort, protocol = 'TCP' }) => `${port}${nodePort ? `:${nodePort}` : ''}/${protocol}`)
      .join(',') || NONE
  );
}

function endpoints({ subsets }: Fields): string {
  const reachable = itemsOf(subsets).flatMap(({ addresses, ports }) => {
    const ips = itemsOf(addresses).map(({ ip }) => String(ip));
    if (itemsOf(ports).length === 0) return ips;
    return itemsOf(ports).flatMap(({ port }) => ips.map((ip) => `${ip.includes(':') ? `[${ip}]` : ip}:${port}`));
  });
  return itemsOf(subsets).length > 0 ? firstOf(reachable) : NONE;
}

const hostsOf = texts('.spec.rules[*].host');
const addressesOf = texts('.endpoints[*].addresses[*]');

export const NETWORK_COLUMNS: Readonly<Record<string, Columns>> = {
  Service: {
    Name,
    Type: text('.spec.type'),
    'Cluster-IP': text('.spec.clusterIP', NONE),
    'External-IP': externalAddresses,
    'Port(s)': servicePorts,
    Age,
    '+Selector': labels('.spec.selector'),
  },
  Endpoints: { Name, Endpoints: endpoints, Age },
  EndpointSlice: {
    Name,
    AddressType: text('.addressType'),
    Ports: ({ ports }) => firstOf(itemsOf(ports).map(({ port, name }) => String(port ?? name ?? '*'))) || UNSET,
    Endpoints: (slice) => firstOf(addressesOf(slice)) || UNSET,
    Age,
  },
  Ingress: {
    Name,
    Class: text('.spec.ingressClassName', NONE),
    Hosts: (ingress) => firstOf(hostsOf(ingress)) || '*',
    Address: (ingress) => balancersOf(ingress).join(','),
    Ports: either(when('.spec.tls[*]', '80, 443'), '80'),
    Age,
  },
  IngressClass: {
    Name,
    Controller: text('.spec.controller'),
    Parameters: either(
      joined(
        '/',
        joined('.', text('.spec.parameters.kind'), text('.spec.parameters.apiGroup')),
        text('.spec.parameters.name'),
      ),
      NONE,
    ),
    Age,
  },
  NetworkPolicy: { Name, 'Pod-Selector': selector('.spec.podSelector'), Age },
  ServiceCIDR: { Name, CIDRs: text('.spec.cidrs[*]'), Age },
  IPAddress: {
    Name,
    ParentRef: joined(
      '/',
      lowerCase(joined('.', text('.spec.parentRef.resource'), text('.spec.parentRef.group'))),
      text('.spec.parentRef.namespace'),
      text('.spec.parentRef.name'),
    ),
  },
};
