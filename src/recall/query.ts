import { type Cues, cuesOf } from "./cues.ts";
import { type Term, termsOf } from "./terms.ts";
import { SMALL_TALK } from "./words.ts";

const MAX_TERMS = 24;
const END_CHARS = 500;

const smallTalk = new Set(termsOf(SMALL_TALK).map(({ stem }) => stem));

export interface Query {
  /** None if the message is not worth a search. */
  terms: Term[];
  cues: Cues;
  /** It is a new message, not a search that someone asked for. */
  unasked: boolean;
}

/** Of a long message only the start and the end count, since the question stands there. */
export function queryOf(message: string, unasked: boolean): Query {
  const text = message.length > 2 * END_CHARS ? `${message.slice(0, END_CHARS)} ${message.slice(-END_CHARS)}` : message;
  const terms = termsOf(text);
  terms.splice(MAX_TERMS / 2, terms.length - MAX_TERMS);
  const idle = unasked && terms.every(({ stem }) => smallTalk.has(stem));
  return { terms: idle ? [] : terms, cues: cuesOf(text), unasked };
}
