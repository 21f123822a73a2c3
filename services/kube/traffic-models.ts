import { type Fields, fieldsOf, itemsOf, type Manifest, numberOf, textOf, textsOf, unlessEmpty } from './manifest.js';
import { type Metadata, modelWith, type Position, type Recorded } from './recorded.js';
import { type Selector, selectorOf, selectorOfLabels } from './selector.js';

/** A port by its number, or by its name. */
export type PortId = number | string;

export interface NamedPort {
  readonly name?: string;
  readonly port: number;
}

export interface ServicePort extends NamedPort {
  readonly target: PortId;
}

export interface Service extends Recorded<'Service'>, Metadata {
  /** Absent when it selects no pods. */
  readonly selector?: Selector;
  readonly ports?: readonly ServicePort[];
  readonly externalName?: string;
  readonly publishesUnready?: true;
  /** It is of the type LoadBalancer, and has been given no address. */
  readonly awaitsAddress?: true;
}

function portIdOf(value: unknown): PortId | undefined {
  return numberOf(value) || textOf(value);
}

export function serviceOf(manifest: Manifest, position: Position): Service {
  const spec = fieldsOf(manifest.spec);
  const addresses = itemsOf(fieldsOf(fieldsOf(manifest.status).loadBalancer).ingress);
  const ports = itemsOf(spec.ports).map(({ name, port, targetPort }) => ({
    name: textOf(name),
    port: numberOf(port) ?? 0,
    target: portIdOf(targetPort) ?? numberOf(port) ?? 0,
  }));
  return modelWith('Service', manifest, position, {
    selector: unlessEmpty(selectorOfLabels(spec.selector)),
    ports: unlessEmpty(ports),
    externalName: textOf(spec.externalName),
    publishesUnready: spec.publishNotReadyAddresses === true || undefined,
    awaitsAddress:
      (spec.type === 'LoadBalancer' && addresses.length + textsOf(spec.externalIPs).length === 0) || undefined,
  });
}

export interface Backend {
  readonly serviceName: string;
  readonly port?: PortId;
}

export interface Ingress extends Recorded<'Ingress'>, Metadata {
  readonly className?: string;
  readonly backends: readonly Backend[];
  readonly secretNames: readonly string[];
}

/** `serviceName` and `servicePort` are the spelling before networking.k8s.io/v1. */
function backendOf({ service, serviceName, servicePort }: Fields): Backend[] {
  const { name = serviceName, port } = fieldsOf(service);
  const id = portIdOf(fieldsOf(port).number ?? fieldsOf(port).name ?? servicePort);
  return typeof name === 'string' ? [{ serviceName: name, port: id }] : [];
}

export function ingressOf(manifest: Manifest, position: Position): Ingress {
  const spec = fieldsOf(manifest.spec);
  const paths = itemsOf(spec.rules).flatMap(({ http }) => itemsOf(fieldsOf(http).paths));
  const backends = [spec.defaultBackend ?? spec.backend, ...paths.map(({ backend }) => backend)]
    .map(fieldsOf)
    .flatMap(backendOf);
  return modelWith('Ingress', manifest, position, {
    className: textOf(spec.ingressClassName),
    backends: [...new Map(backends.map((backend) => [`${backend.serviceName}:${backend.port}`, backend])).values()],
    secretNames: itemsOf(spec.tls).flatMap(({ secretName }) => textOf(secretName) ?? []),
  });
}

export interface NetworkPolicy extends Recorded<'NetworkPolicy'>, Metadata {
  readonly selector: Selector;
}

export function networkPolicyOf(manifest: Manifest, position: Position): NetworkPolicy {
  return modelWith('NetworkPolicy', manifest, position, {
    selector: selectorOf(fieldsOf(manifest.spec).podSelector) ?? [],
  });
}
