import { type Fields, fieldsOf, isFields, numberOf, textOf } from '../../../kube/index.js';

const NAMESPACE_SUBRESOURCES: readonly string[] = ['status', 'finalize'];

/** From `core/v1/namespaces/shop/pods/web-1/status`. */
function objectRefOf(resourceName: string): Fields {
  const [group, , ...path] = resourceName.split('/');
  const [first, namespace, third = 'status'] = path;
  const isInNamespace = first === 'namespaces' && !NAMESPACE_SUBRESOURCES.includes(third);
  const [resource, name, subresource] = isInNamespace ? path.slice(2) : path;
  const apiGroup = group === 'core' ? '' : group;
  return { apiGroup, namespace: isInNamespace ? namespace : undefined, resource, name, subresource };
}

function bodyOf(value: unknown): Fields | undefined {
  if (!isFields(value)) return undefined;
  const { '@type': _type, ...body } = value;
  return body;
}

export function isGoogleEntry({ protoPayload }: Fields): boolean {
  return fieldsOf(protoPayload).serviceName === 'k8s.io';
}

export function googleClusterOf({ resource }: Fields): string | undefined {
  return textOf(fieldsOf(fieldsOf(resource).labels).cluster_name);
}

/** The audit event that an entry of Google Cloud Logging was made from. */
export function eventOfGoogleEntry({ protoPayload, operation, labels, timestamp }: Fields): Fields {
  const { methodName, resourceName, authenticationInfo, status, request, response } = fieldsOf(protoPayload);
  const { first, last } = fieldsOf(operation);
  const who = fieldsOf(authenticationInfo);
  return {
    stage: first === true && last !== true ? 'ResponseStarted' : 'ResponseComplete',
    verb: textOf(methodName)?.split('.').at(-1),
    objectRef: objectRefOf(textOf(resourceName) ?? ''),
    requestURI: 'command.gke.io/dryRun' in fieldsOf(labels) ? '?dryRun=All' : undefined,
    user: { username: who.principalEmail ?? who.principalSubject },
    // The code is gRPC's, in which 0 is success.
    responseStatus: { code: numberOf(fieldsOf(status).code) ? 500 : 200 },
    requestObject: bodyOf(request),
    responseObject: bodyOf(response),
    stageTimestamp: timestamp,
  };
}
