import type { Catalogue } from "./catalogue.ts";
import { Comparison } from "./comparison.ts";
import { type Cues, TRAIT_BITS } from "./cues.ts";
import { KIND } from "./passage.ts";
import type { Query } from "./query.ts";
import { type Signals, scoreOf, signalsOfForm, signalsOfMatch, signalsOfSubstance } from "./signals.ts";
import weights from "./weights.json" with { type: "json" };

export interface Ranked {
  stretch: number;
  signals: Signals[];
  /** The logarithm of how likely it is to hold the answer, up to a constant. */
  score: number;
  /** The part of the score that comes from matching. */
  match: number;
  /** See `Comparison.sharedWith`. */
  shared: number;
}

const CANDIDATES = 128;
/** In the first, rough pass, these stand in for every signal of a match. */
const ROUGH = { own: 16, beside: 5, verbatim: 12 };

/** The stretches most likely to hold what the query asks for, best first. */
export function rank(catalogue: Catalogue, { terms, cues }: Query, skip: (seq: number) => boolean): Ranked[] {
  const comparison = new Comparison(catalogue, terms);
  const ranked = candidates(catalogue, comparison, cues, skip).map((stretch) => {
    const ofMatch = signalsOfMatch(stretch, catalogue, comparison);
    const ofForm = signalsOfForm(catalogue.get(stretch, "kind"), catalogue.get(stretch, "traits"), cues);
    const signals = [ofMatch, ofForm, signalsOfSubstance(stretch, catalogue, comparison)];
    const score = signals.reduce((sum, each) => sum + scoreOf(each, weights.rank), 0);
    return { stretch, signals, score, match: scoreOf(ofMatch, weights.rank), shared: comparison.sharedWith(stretch) };
  });
  return ranked.sort((a, b) => b.score - a.score);
}

/** Newest first, so that of two equals the later one wins. */
function candidates(
  catalogue: Catalogue,
  { closeness, literal }: Comparison,
  cues: Cues,
  skip: (seq: number) => boolean,
): number[] {
  const byForm = new Float32Array((KIND.unsearched + 1) << TRAIT_BITS).map((_, form) => {
    const kind = form >> TRAIT_BITS;
    return kind === KIND.unsearched ? -Infinity : scoreOf(signalsOfForm(kind, form, cues), weights.rank);
  });
  const best: { stretch: number; score: number }[] = [];
  let floor = -Infinity;
  const [kinds, traits, seqs] = [catalogue.column("kind"), catalogue.column("traits"), catalogue.column("seq")];
  const { own, beside, verbatim } = ROUGH;
  for (let stretch = kinds.length - 1, later = 0; stretch >= 0; later = closeness[stretch--] as number) {
    const earlier = stretch > 0 ? (closeness[stretch - 1] as number) : 0;
    const form = byForm[((kinds[stretch] as number) << TRAIT_BITS) | (traits[stretch] as number)] as number;
    const match = own * (closeness[stretch] as number) + verbatim * (literal[stretch] as number);
    const score = form + match + beside * (earlier + later);
    if (score <= floor || skip(seqs[stretch] as number)) continue;
    best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { stretch, score });
    if (best.length > CANDIDATES) floor = best.pop()?.score ?? floor;
  }
  return best.map(({ stretch }) => stretch);
}
