/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
export type At =
  {   readonly sequence: number; readonly time?: never; }
  |  { readonly sequence?: never;   readonly time: string; };

export type PodGroup = {
  readonly namespace: string;
  readonly selector?: string | null | undefined;
  readonly service?: string | null | undefined;
  readonly workload?: string | null | undefined;
};

export type SpreadCause =
  | 'DELETED'
  | 'DRAIN'
  | 'EVICTION_API'
  | 'NODES_CHANGED'
  | 'NODE_LOST'
  | 'NODE_PRESSURE'
  | 'PREEMPTION'
  | 'READINESS'
  | 'ROLLOUT'
  | 'SCALED'
  | 'SCALE_DOWN'
  | 'TAINT'
  | 'UNKNOWN';

export type ClustersQueryVariables = Exact<{ [key: string]: never; }>;


export type ClustersQuery = { readonly clusters: ReadonlyArray<{ readonly name: string, readonly sequence: number, readonly time: string, readonly coverage: { readonly from: string, readonly to: string, readonly kinds: ReadonlyArray<string>, readonly gaps: ReadonlyArray<{ readonly from: string, readonly to: string | null, readonly kinds: ReadonlyArray<string>, readonly reason: string }> } }> };

export type PageEndFragment = { readonly endCursor: string | null, readonly hasNextPage: boolean };

export type SpreadFiguresFragment = { readonly topologyKey: string, readonly pods: number, readonly ready: number, readonly podsOutsideDomains: number, readonly occupiedDomains: number, readonly skew: number, readonly maxShare: number };

export type SpreadDomainFragment = { readonly name: string, readonly pods: number, readonly ready: number, readonly eligible: boolean };

export type SpreadNowQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  of: PodGroup;
  topologyKey?: string | null | undefined;
}>;


export type SpreadNowQuery = { readonly cluster: { readonly spread: { readonly caveats: ReadonlyArray<string>, readonly topologyKey: string, readonly pods: number, readonly ready: number, readonly podsOutsideDomains: number, readonly occupiedDomains: number, readonly skew: number, readonly maxShare: number, readonly domains: ReadonlyArray<{ readonly name: string, readonly pods: number, readonly ready: number, readonly eligible: boolean }> } } };

export type SpreadPastQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  of: PodGroup;
  topologyKey?: string | null | undefined;
  since?: At | null | undefined;
}>;


export type SpreadPastQuery = { readonly cluster: { readonly sequence: number, readonly spreadHistory: { readonly caveats: ReadonlyArray<string>, readonly concentrations: ReadonlyArray<{ readonly domain: string, readonly from: string, readonly to: string | null, readonly evidence: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly summary: string }> }>, readonly outages: ReadonlyArray<{ readonly from: string, readonly to: string | null, readonly seconds: number, readonly cause: SpreadCause, readonly summary: string, readonly caveats: ReadonlyArray<string>, readonly phases: { readonly uncreatedSeconds: number, readonly unscheduledSeconds: number, readonly startingSeconds: number } | null }> } } };

export type SpreadPointsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  of: PodGroup;
  topologyKey?: string | null | undefined;
  since?: At | null | undefined;
  first?: number | null | undefined;
  afterSequence?: number | null | undefined;
  withDomains: boolean;
}>;


export type SpreadPointsQuery = { readonly cluster: { readonly spreadHistory: { readonly points: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly cause: SpreadCause, readonly summary: string, readonly spread: { readonly topologyKey: string, readonly pods: number, readonly ready: number, readonly podsOutsideDomains: number, readonly occupiedDomains: number, readonly skew: number, readonly maxShare: number, readonly domains?: ReadonlyArray<{ readonly name: string, readonly pods: number, readonly ready: number, readonly eligible: boolean }> } }> } } };

export class TypedDocumentString<TResult, TVariables>
  extends String
  implements DocumentTypeDecoration<TResult, TVariables>
{
  __apiType?: NonNullable<DocumentTypeDecoration<TResult, TVariables>['__apiType']>;
  private value: string;
  public __meta__?: Record<string, any> | undefined;

  constructor(value: string, __meta__?: Record<string, any> | undefined) {
    super(value);
    this.value = value;
    this.__meta__ = __meta__;
  }

  override toString(): string & DocumentTypeDecoration<TResult, TVariables> {
    return this.value;
  }
}
export const PageEndFragmentDoc = new TypedDocumentString(`
    fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}
    `, {"fragmentName":"PageEnd"}) as unknown as TypedDocumentString<PageEndFragment, unknown>;
export const SpreadFiguresFragmentDoc = new TypedDocumentString(`
    fragment SpreadFigures on Spread {
  topologyKey
  pods
  ready
  podsOutsideDomains
  occupiedDomains
  skew
  maxShare
}
    `, {"fragmentName":"SpreadFigures"}) as unknown as TypedDocumentString<SpreadFiguresFragment, unknown>;
export const SpreadDomainFragmentDoc = new TypedDocumentString(`
    fragment SpreadDomain on Domain {
  name
  pods
  ready
  eligible
}
    `, {"fragmentName":"SpreadDomain"}) as unknown as TypedDocumentString<SpreadDomainFragment, unknown>;
export const ClustersDocument = new TypedDocumentString(`
    query Clusters {
  clusters {
    name
    sequence
    time
    coverage {
      from
      to
      kinds
      gaps {
        from
        to
        kinds
        reason
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ClustersQuery, ClustersQueryVariables>;
export const SpreadNowDocument = new TypedDocumentString(`
    query SpreadNow($cluster: String, $at: At, $of: PodGroup!, $topologyKey: String) {
  cluster(name: $cluster, at: $at) {
    spread(of: $of, topologyKey: $topologyKey) {
      ...SpreadFigures
      domains {
        ...SpreadDomain
      }
      caveats
    }
  }
}
    fragment SpreadFigures on Spread {
  topologyKey
  pods
  ready
  podsOutsideDomains
  occupiedDomains
  skew
  maxShare
}
fragment SpreadDomain on Domain {
  name
  pods
  ready
  eligible
}`) as unknown as TypedDocumentString<SpreadNowQuery, SpreadNowQueryVariables>;
export const SpreadPastDocument = new TypedDocumentString(`
    query SpreadPast($cluster: String, $at: At, $of: PodGroup!, $topologyKey: String, $since: At) {
  cluster(name: $cluster, at: $at) {
    sequence
    spreadHistory(of: $of, topologyKey: $topologyKey, since: $since) {
      concentrations {
        domain
        from
        to
        evidence {
          sequence
          time
          summary
        }
      }
      outages {
        from
        to
        seconds
        cause
        summary
        caveats
        phases {
          uncreatedSeconds
          unscheduledSeconds
          startingSeconds
        }
      }
      caveats
    }
  }
}
    `) as unknown as TypedDocumentString<SpreadPastQuery, SpreadPastQueryVariables>;
export const SpreadPointsDocument = new TypedDocumentString(`
    query SpreadPoints($cluster: String, $at: At, $of: PodGroup!, $topologyKey: String, $since: At, $first: Int, $afterSequence: SafeInt, $withDomains: Boolean!) {
  cluster(name: $cluster, at: $at) {
    spreadHistory(of: $of, topologyKey: $topologyKey, since: $since) {
      points(first: $first, afterSequence: $afterSequence) {
        sequence
        time
        cause
        summary
        spread {
          ...SpreadFigures
          domains @include(if: $withDomains) {
            ...SpreadDomain
          }
        }
      }
    }
  }
}
    fragment SpreadFigures on Spread {
  topologyKey
  pods
  ready
  podsOutsideDomains
  occupiedDomains
  skew
  maxShare
}
fragment SpreadDomain on Domain {
  name
  pods
  ready
  eligible
}`) as unknown as TypedDocumentString<SpreadPointsQuery, SpreadPointsQueryVariables>;