import type { Query } from "./query.ts";
import type { Ranked } from "./rank.ts";
import { type Signals, scoreOf } from "./signals.ts";
import weights from "./weights.json" with { type: "json" };
import { NO_ROW } from "./word-vectors.ts";

/** What a stretch must match to be given. */
const LEAST_MATCH = 3;
/** What the best stretch must match for a search to have found anything, if no word is shared. */
const LEAST_FIND = 7;
/** The least chance that a new message needs something said before, for which anything is recalled. */
const LEAST_NEED = 0.15;
/** The least chance of being that thing, for which a stretch is given. */
const LEAST_CHANCE = 0.0001;
/** By how much a stretch must outmatch the one at this place, for a question or a word on one's own life. */
const OUTSTANDING = { by: 6, place: 10 };
/** The share of a message's terms that have no vector, from which its language counts as unknown. */
const UNKNOWN_LANGUAGE = 0.6;
/** Of the words that a message shares with the past, only the most unusual show that it speaks of the same thing. */
const UNUSUAL_POWER = 8;

/** Whether a new message needs something said before. */
export function signalsOfNeed(ranked: readonly Ranked[], { cues: read, terms }: Query): Signals {
  // The cues are blind to most languages, so a message in one of those gets the benefit of the doubt.
  const unknown = terms.filter(({ row }) => row === NO_ROW).length >= UNKNOWN_LANGUAGE * terms.length;
  const cues = unknown ? { ...read, ofOwnLife: 1 } : read;
  const most = (figure: "match" | "shared") => Math.max(0, ...ranked.map((each) => each[figure]));
  return {
    always: 1,
    ...cues,
    asksOfOwnLife: cues.asks * cues.ofOwnLife * (1 - cues.wantsHelp),
    match: most("match"),
    unusualWord: most("shared") ** UNUSUAL_POWER,
  };
}

/** The matches worth paying for. */
export function goodOnes(ranked: readonly Ranked[], query: Query): Ranked[] {
  const need = query.unasked
    ? 1 / (1 + Math.exp(-scoreOf(signalsOfNeed(ranked, query), weights.need)))
    : Number(ranked.some(({ match, shared }) => shared > 0 || match >= LEAST_FIND));
  if (need < LEAST_NEED) return query.unasked && (query.cues.asks || query.cues.ofOwnLife) ? outstanding(ranked) : [];
  const total = ranked.reduce((sum, { score }) => sum + Math.exp(score), 0);
  return ranked.filter(({ match, score }) => match >= LEAST_MATCH && (need * Math.exp(score)) / total >= LEAST_CHANCE);
}

/** In a short history little matches by chance, so a match that is modest by the weights can still be the only one. */
function outstanding(ranked: readonly Ranked[]): Ranked[] {
  const usual = ranked.map(({ match }) => match).sort((a, b) => b - a)[OUTSTANDING.place] ?? 0;
  return ranked.filter(({ match }) => match >= usual + OUTSTANDING.by);
}
