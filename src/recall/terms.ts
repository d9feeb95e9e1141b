import { crc32 } from "node:zlib";
import { MAX_WORD, stemsOf, wordsIn } from "./stems.ts";
import { rowOf } from "./word-vectors.ts";

const MEMO_WORDS = 10_000;

const memo = new Map<string, Term[]>();

export interface Term {
  /** A hash, which the word's other forms share. */
  stem: number;
  /** Of its vector. */
  row: number;
}

/** A short text's telling words in order, one for each stem. */
export function termsOf(text: string): Term[] {
  const byStem = new Map<number, Term>();
  for (const word of wordsIn(text)) {
    let terms = memo.get(word);
    if (!terms) {
      terms = stemsOf(word).map((stem) => ({ stem: crc32(stem) | 0, row: rowOf(word.replace(/'s$/, ""), stem) }));
      if (memo.size >= MEMO_WORDS) memo.clear();
      if (word.length <= MAX_WORD) memo.set(word, terms);
    }
    for (const term of terms) byStem.set(term.stem, term);
  }
  return [...byStem.values()];
}
