const BUNDLE_FOLDER =
  /(?:^|\/)(?:cluster-resources\/|cluster-scoped-resources\/|namespaces\/([^/]+)\/(?:\1\.yaml$|(?:core|apps|batch|autoscaling|policy|pods|[^/]+\.io)\/))/;
const NAMESPACE_IN_PATH: readonly RegExp[] = [
  // troubleshoot.sh
  /(?:^|\/)cluster-resources\/[^/]+\/([^/]+)\.(?:json|yaml)$/,
  // must-gather
  /(?:^|\/)namespaces\/([^/]+)\/[^/]+\/[^/]+\.(?:json|yaml)$/,
  // kubectl cluster-info dump
  /(?:^|\/)([^/]+)\/(?:pods|events|services|replication-controllers|daemonsets|deployments|replicasets)\.(?:json|yaml)$/,
];
/** Folders and files of a bundle that hold Secrets. */
const OTHER_KINDS =
  /(?:^|\/)(?:cluster-resources|cluster-scoped-resources|namespaces\/[^/]+)\/(?:[^/]+\/)?(?:secrets|image-pull-secrets)[/.]/;
const LOG = /\.log(?:\.[\w.-]*)?$|(?:^|\/)logs\.txt$|(?:^|\/)(?:pod-?)?logs\/.*\.txt$/;

function withSlashes(path: string): string {
  return path.replaceAll('\\', '/');
}

/** The top folder of the support bundle or must-gather that a file is part of. */
export function bundleOf(path: string): string | undefined {
  const end = withSlashes(path).search(BUNDLE_FOLDER);
  return end < 0 ? undefined : path.slice(0, end);
}

/** The namespace that a list was read from, by where collectors put it. An empty list does not tell. */
export function namespaceOfFile(path: string): string | undefined {
  for (const pattern of NAMESPACE_IN_PATH) {
    const namespace = pattern.exec(withSlashes(path))?.[1];
    if (namespace) return namespace;
  }
  return undefined;
}

export function holdsOtherKinds(path: string): boolean {
  return OTHER_KINDS.test(withSlashes(path));
}

export function isLog(path: string): boolean {
  return LOG.test(withSlashes(path));
}
