import { apiGroupOf, definedKindOf, type KindInfo, type Manifest } from '../../kube/index.js';
import { keepsLiterals, type RecordingChoices, treatmentOf } from './choices.js';
import type { LogEnd } from './log-end.js';
import { infoOf } from './normalise.js';
import { printerPathsOf } from './printed-fields.js';

export interface KindRule {
  readonly recorded: boolean;
  readonly reason?: string;
  /** Whoever made an export has chosen already, so only `--kinds` and `--skip-kinds` take more away. */
  readonly recordedFromExport: boolean;
  readonly keepsLiterals: boolean;
  readonly printerPaths: readonly string[];
}

interface Definition {
  readonly info: KindInfo;
  readonly printerPaths: readonly string[];
}

/** What the choices and the cluster's own definitions mean for each kind. */
export class KindRules {
  private readonly rules: Map<string, KindRule> = new Map();
  private readonly definitions: Map<string, Definition> = new Map();
  private hasReadLog: boolean = false;

  constructor(
    private readonly end: LogEnd,
    private readonly choices: RecordingChoices,
  ) {}

  /** `discovered` is what an API server says of the kind. */
  of(kind: string, sample: Manifest, discovered?: KindInfo): KindRule {
    let rule = this.rules.get(kind);
    if (!rule) {
      if (kind.includes('.')) this.readLog();
      const definition = this.definitions.get(kind);
      const info = definition?.info ?? (discovered?.kind === kind ? discovered : infoOf(sample));
      const { kinds = [kind], skipKinds } = this.choices;
      const { recorded, reason } = treatmentOf(info, this.choices);
      rule = {
        recorded,
        reason,
        recordedFromExport: treatmentOf(info, { kinds, skipKinds, secretNames: true }).recorded,
        keepsLiterals: keepsLiterals(info, this.choices),
        printerPaths: definition?.printerPaths ?? [],
      };
      this.rules.set(kind, rule);
    }
    return rule;
  }

  define(definition: Manifest): void {
    const info = definedKindOf(definition);
    if (!info) return;
    this.definitions.set(info.kind, { info, printerPaths: printerPathsOf(definition) });
    this.rules.delete(info.kind);
  }

  /** A watch that resumes does not bring the definitions again. */
  private readLog(): void {
    if (this.hasReadLog) return;
    this.hasReadLog = true;
    const seen = new Set(
      Array.from(this.definitions, ([, { info }]) => `${info.plural}.${apiGroupOf(info.apiVersion)}`),
    );
    for (const ref of this.end.knownOf('CustomResourceDefinition')) {
      const definition = seen.has(ref.name) ? undefined : this.end.lastVersion(ref);
      if (definition) this.define(definition);
    }
  }
}
