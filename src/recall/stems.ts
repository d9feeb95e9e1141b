import { stemmer as english } from "@orama/stemmers/english";
import { stemmer as russian } from "@orama/stemmers/russian";
import { ARABIC_AFFIXES, FILLER, HAN_FILLER, HANGUL_ENDING, IRREGULAR } from "./words.ts";

// A change to the stems, or to the filler words, needs a new VERSION in index-file.ts, and the word vectors remade.

const UNSPACED = "\\p{sc=Hiragana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const RUNS = ["\\p{sc=Han}", "\\p{sc=Katakana}ー", "\\p{sc=Hangul}", UNSPACED];
const LETTER = `[[\\p{L}\\p{M}\\p{N}]--[${RUNS.join("")}]]`;
const WORD = new RegExp(`${LETTER}+(?:'${LETTER}+)?|${RUNS.map((run) => `[${run}]+`).join("|")}`, "gv");
const NEEDS_DICTIONARY = new RegExp(`^[${UNSPACED}]`, "u");
const ACCENTS = /[\u0300-\u0305\u0307-\u036f\u0591-\u05c7\u0640\u064b-\u065f]/g;
// Cutting a word short stands in for a stemmer in the languages that have none here.
const STEM_LETTERS = 6;
export const MAX_WORD = 40;

const filler = new Set(FILLER.map(fold));
const bases = new Map(IRREGULAR.flatMap(([base = "", ...forms]) => forms.map((form) => [form, base] as const)));
const segmenter = new Intl.Segmenter("und", { granularity: "word" });

/** A text's words in lower case and without accents. In a script without spaces, a whole run is one. */
export function wordsIn(text: string): string[] {
  return fold(text).match(WORD) ?? [];
}

function fold(text: string): string {
  return text.normalize("NFKD").replace(ACCENTS, "").normalize("NFC").toLowerCase().replaceAll("’", "'");
}

/** None for filler, and several for a run of characters. */
export function stemsOf(word: string): string[] {
  if (filler.has(word)) return [];
  if (/^\p{sc=Han}/u.test(word)) return word.split(HAN_FILLER).flatMap((run) => [...run, ...pairsOf(run)]);
  if (/^\p{sc=Hangul}/u.test(word)) {
    const stem = word.replace(HANGUL_ENDING, "");
    if (filler.has(stem)) return [];
    // The first syllable is often all that two forms of a verb share.
    return [stem.charAt(0), ...pairsOf(stem)];
  }
  if (NEEDS_DICTIONARY.test(word)) {
    return Array.from(segmenter.segment(word), ({ segment }) => segment).filter(isTelling);
  }
  if (/\d/.test(word) || word.length > MAX_WORD) return [word];
  const bare = word.replace(/^\p{L}'|'s$/u, "");
  return isTelling(bare) ? [stemOf(bare).slice(0, STEM_LETTERS)] : [];
}

function isTelling(word: string): boolean {
  return word.length > 1 && !filler.has(word);
}

function stemOf(word: string): string {
  if (/^\p{sc=Cyrillic}/u.test(word)) return russian(word);
  if (/^\p{sc=Arabic}/u.test(word)) return ARABIC_AFFIXES.reduce((stem, affix) => stem.replace(affix, ""), word);
  return english(bases.get(word) ?? word);
}

function pairsOf(run: string): string[] {
  const letters = [...run];
  return letters.slice(1).map((letter, i) => letters[i] + letter);
}
