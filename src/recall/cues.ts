import { list } from "./words.ts";

// A change to the traits needs a new VERSION in index-file.ts.

/** Matches `anywhere`, or one of `words` standing whole. */
function pattern(anywhere: string, words: string): RegExp {
  return new RegExp([anywhere, `(?<!\\p{L})(?:${list(words).join("|")})(?!\\p{L})`].filter(Boolean).join("|"), "iu");
}

/** What a stretch may hold. Each is a bit of its traits. */
const TRAITS = {
  question: /[?？؟]\s*$/,
  number: pattern(
    "\\p{N}|[两三四五六七八九十百千万]",
    "two three four five six seven eight nine ten eleven twelve \\p{L}+teen (?:twen|thir|for|fif|six)ty hundred thousand",
  ),
  time: pattern(
    "\\d(?:st|nd|rd|th|\\s?[ap]m|:\\d\\d)\\b|[月号日点]|周|星期",
    `(?:mon|tues|wednes|thurs|fri|satur|sun|yester)days? tomorrow noon ago (?:week|month|year)s?
    january february march april june july august september october november december`,
  ),
  self: pattern("", "i(?!['’](?:d|ll)|\\s(?:can|would|will|hope|don)) my we our"),
  name: /[\p{Ll},] \p{Lu}\p{Ll}/u,
};

/** What a message's wording shows. */
const CUES = {
  asks: pattern(
    "[?？؟吗嗎呢哪几幾何]|什[么麼]|多少|อะไร|ไหน|เท่า|เมื่อไ|ใคร|\\p{sc=Greek}[;\\u037e]",
    "^(?:is|are|do|does|did|was|would|has|have) i\\sneed (?:what|where|when|who)s? which why how remind remember recall tell напомни где когда сколько как\\p{L}*",
  ),
  ofOwnLife: pattern(
    "[我私僕]|ฉัน|ผม|\\p{sc=Arabic}{2}ي(?!\\p{L})",
    `my our mine ours we us (?<!(?:tell|give|help|write|show|make)\\s)me (?:did|am|was|have|had)\\si (?:what|which|where|when)[^.?]{0,30}\\si
    mein\\p{L}* unser\\p{L}* ich wir mi mis me\\s\\p{L}+[óé] nos nuestr\\p{L}* tengo mon mes mio mia meu minha мо[йяюеёи]\\p{L}* наш\\p{L}* меня мне я мы нас 내 제 우리`,
  ),
  ofAssistant: pattern("[你您]", "(?<!(?:can|could|do|thank)\\s)(?:you|u) your ты вы тво\\p{L}* du dein\\p{L}* tu tú"),
  looksBack: pattern(
    "来着|之前|上次|记得|提醒",
    `again remind remember recall earlier said told mentioned напомни помнишь говорил\\p{L}* nochmal erinner\\p{L}*
    recuérdame dije dijiste conté`,
  ),
  inThePast: pattern(
    "",
    "did didn'?t was(?!\\sist) were had war hatte\\p{L}* был\\p{L}* \\p{sc=Cyrillic}+[аяи]л[аи]? era fue \\p{L}{2,}(?:ó|aron|ieron)",
  ),
  ofSomeone: pattern("[他她]", "s?he him her his they them their \\p{L}+(?<!it|at|re|let|who|how)['’]s"),
  ofTheThing: pattern("", "the"),
  ofTheLastReply: pattern(
    "这[个段句]|刚才|上面",
    "it this that(?=\\s*(?:\\p{P}|$)) (?:do|make|say)\\sthat those above instead one это eso esto",
  ),
  ofAnyThing: pattern("", "an? eine?n? una?"),
  wantsHelp: pattern(
    "区别|解释|翻译|写[一个首]|为什么|什么意思|怎么[办说]",
    `how\\s(?:to|(?:do|can)\\s(?:i|you|they)) (?:should|can)\\s(?:i|you) why\\s(?:do|does) is\\sit
    difference explain write give\\sme tell\\sme convert translate mean
    unterschied erklär\\p{L}* schreib übersetz\\p{L}* warum bedeutet diferencia expl[ií]ca\\p{L}* escr[ií]be\\p{L}* tradu[cz]\\p{L}*
    significa cómo\\sse отлича\\p{L}* разница объясни напиши переведи почему значит`,
  ),
  wantsNumber: pattern(
    "多少|几",
    `how\\s(?:much|many|long|old|far|big|often|tall|heavy) number price cost size code dose amount rate fee
    сколько cuánt\\p{L}* wie\\sviel\\p{L}* combien quanto`,
  ),
  wantsTime: pattern("什么时候|哪天|几点|几号", "when what\\s(?:time|day) date когда cuándo wann quand quando"),
  wantsName: pattern("", "where name called which brand где зовут называ\\p{L}* dónde llama\\p{L}*"),
};

export type Trait = keyof typeof TRAITS;
export type Cues = Record<keyof typeof CUES, number>;

const TRAIT_NAMES = Object.keys(TRAITS) as Trait[];
export const TRAIT_BITS = TRAIT_NAMES.length;

export function traitsOf(stretch: string): number {
  return TRAIT_NAMES.reduce((traits, name, bit) => traits | (Number(TRAITS[name].test(stretch)) << bit), 0);
}

/** 1 or 0. */
export function has(traits: number, name: Trait): number {
  return (traits >> TRAIT_NAMES.indexOf(name)) & 1;
}

/** Each is 1 or 0. */
export function cuesOf(message: string): Cues {
  return Object.fromEntries(Object.entries(CUES).map(([name, cue]) => [name, Number(cue.test(message))])) as Cues;
}
