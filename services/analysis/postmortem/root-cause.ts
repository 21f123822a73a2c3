import { countOf, domainOf, formatDuration, listOf, sameRef, ZONE_LABEL } from '../../kube/index.js';
import { cascadeTitle, type EvictionCascade } from '../cascades/index.js';
import { reasonsOf } from '../diagnosis/index.js';
import { sentence, sentences } from '../words.js';
import type { Incident, PastDiagnosis } from './diagnoses.js';
import type { Dossier } from './dossier.js';
import type { Factor } from './factor.js';
import { evictionWords } from './headline.js';
import { isPrecondition, type Story } from './stories.js';

const MOST_PARAGRAPHS = 4;

function zoneSentence({ history }: Dossier, { episodes }: EvictionCascade): string | undefined {
  const { state } = history.at(episodes[0].losses[0].sequence);
  const lost = episodes.flatMap(({ cause, spell }) => (cause === 'NODE_LOST' && spell ? spell.from.model : []));
  const [zone, other] = new Set(lost.map((node) => domainOf(node, ZONE_LABEL)));
  if (lost.length < 2 || zone === undefined || other !== undefined) return undefined;
  const size = state.nodes().filter((node) => domainOf(node, ZONE_LABEL) === zone).length;
  return size > lost.length
    ? `They are ${lost.length} of the ${size} nodes of zone ${zone}.`
    : `They are the whole of zone ${zone}.`;
}

function lossAccount(dossier: Dossier, cascade: EvictionCascade, { origins }: Story): string {
  const { history, clock } = dossier;
  const { episodes, evictions, startedAtMs } = cascade;
  const { spell, nodeName } = episodes[0];
  if (spell?.fromMs === undefined || spell.from.type === 'DELETED') return cascade.summary;
  const names = listOf([...new Set(episodes.flatMap((each) => (each.cause === 'NODE_LOST' ? each.nodeName : [])))]);
  const heardMs = history.at(spell.from.sequence).state.get('NodeSilence', undefined, nodeName)?.lastHeardMs;
  const earlier = origins.findLast(
    ({ subject, sinceMs }) => subject.name === nodeName && sinceMs <= (heardMs ?? startedAtMs),
  );
  return [
    heardMs === undefined
      ? `${names} stopped being ready at ${clock(spell.fromMs)}.`
      : `${names} stopped sending heartbeats after ${clock(heardMs)}, and Kubernetes noticed at ${clock(spell.fromMs)}.`,
    zoneSentence(dossier, cascade),
    `${countOf(evictions.length, 'pod was', 'pods were')} evicted from ${clock(startedAtMs)}.`,
    earlier
      ? `That the node failed ${formatDuration((heardMs ?? spell.fromMs) - earlier.sinceMs)} into the trouble above suggests the cause, but only its own logs can confirm it.`
      : 'The API server does not show why a machine stops: look in its logs, and at its provider.',
  ]
    .filter(Boolean)
    .join(' ');
}

function diagnosisAccount({ clock }: Dossier, diagnosis: PastDiagnosis): string {
  return sentences(`As it stood at ${clock(diagnosis.atMs)}:`, sentence(diagnosis.symptom), reasonsOf(diagnosis));
}

/** Paragraphs of plain text: what came first, what struck, and the circumstances without which it would have done no harm. */
export function rootCauseOf(dossier: Dossier, story: Incident, factors: readonly Factor[]): string[] {
  const { origins, blows, outages, findings, diagnoses } = story;
  const conditions = factors.flatMap(({ cause }) => cause ?? []);
  const prior = origins.filter((each) =>
    isPrecondition(each) ? conditions.length === 0 : !diagnoses.some(({ subject }) => sameRef(subject, each.subject)),
  );
  const rest = blows.slice(MOST_PARAGRAPHS);
  const accounts = [
    ...prior.slice(0, MOST_PARAGRAPHS).map(({ summary }) => summary),
    ...blows
      .slice(0, MOST_PARAGRAPHS)
      .map((cascade) => (cascade.cause === 'NODE_LOST' ? lossAccount(dossier, cascade, story) : cascade.summary)),
    ...(rest.length > 0 ? [`${cascadeTitle(...rest)} then ${evictionWords(rest)}.`] : []),
    ...diagnoses.map((diagnosis) => diagnosisAccount(dossier, diagnosis)),
  ];
  const told = accounts.length > 0 ? accounts : [...outages, ...findings].slice(0, 1).map(({ summary }) => summary);
  return [...told, ...conditions];
}
