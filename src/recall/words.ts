import { stopwords as arabic } from "@orama/stopwords/arabic";
import { stopwords as english } from "@orama/stopwords/english";
import { stopwords as japanese } from "@orama/stopwords/japanese";
import { stopwords as russian } from "@orama/stopwords/russian";

export const list = (words: string): string[] => words.trim().split(/\s+/);

/** Words that say nothing about the subject: grammar, greetings, and the ways to ask for a reminder. */
export const FILLER = [
  ...english,
  ...russian,
  ...arabic,
  ...japanese,
  ...list(`
    hi hello hey bye goodbye ok okay thanks thank thx cheers please yes yeah yep nope sure great cool nice fine good
    perfect awesome lol haha hmm oh ah wow sorry just really also still now ever much many lot get got
    u ur im ive dont didnt doesnt isnt cant whats whens wheres whos hows thats theres
    remind remember recall tell told say said mention mentioned earlier
    der das ein eine und ist ich du wie wo wer wann mein meine meiner meinen nicht danke hallo bitte ja nein
    el la los las un una de del en es que mi mis cual como donde por para gracias hola vale si
    le les des du et est je tu mon ma mes quel quelle merci bonjour salut oui il di che mio mia grazie ciao
    meu minha qual obrigado obrigada ola
    привет здравствуйте спасибо пожалуйста пока ок ладно понятно отлично напомни помнишь
    мою мое мои моей моего моих какое какие какую каком сколько
    مرحبا أهلا شكرا حسنا السلام عليكم ماذا متى أين
    こんにちは こんばんは おはよう ありがとう ござい ます はい どこ いつ だれ なん でしょう くだ さい
    안녕 안녕하세요 감사합니다 고마워 고마워요 네 응 내 제 나 저 우리 뭐 뭐야 뭐지 뭐였지 뭐예요 무엇 어디 언제 누구
    สวัสดี ขอบคุณ โอเค ครับ ค่ะ คะ นะ ฉัน ผม คุณ ของ ที่ คือ เป็น อะไร ไหน ไหม และ มี ได้ ไม่ ว่า จะ ใน อยู่ มาก
  `),
];

/** The same, for Chinese, where they are not set off by spaces. */
export const HAN_FILLER =
  /你好|您好|[谢謝]+|再[见見]|什[么麼]|怎[么麼]|多少|哪[里裡]?|了解|[我你您他她它私僕们們的了是在吗嗎呢吧啊好很这這那何谁誰请請]/u;

/** Korean particles and endings, which are written as part of the word. */
export const HANGUL_ENDING =
  /(?<=.)(?:입니다|이에요|예요|이야|에서|에게|한테|으로|까지|부터|[은는이가을를에의도와과로야])$/u;

/** The article, possessives, then plural and feminine endings. Snowball's stemmer parts "car" from "my car". */
export const ARABIC_AFFIXES = [
  /^[وف]?(?:[بك]?ال|لل)(?=..)/u,
  /(?<=...)(?:ها|هم|كم|نا)$|(?<=..)[يه]$/u,
  /(?<=...)(?:ات|ون|ين|ان)$|(?<=..)[ةت]$/u,
];

/** English forms that no stemmer joins to their base, which comes first. */
export const IRREGULAR = list(`
  buy,bought bring,brought break,broke,broken build,built catch,caught choose,chose,chosen come,came drink,drank
  drive,drove,driven eat,ate,eaten fall,fell,fallen feel,felt find,found fly,flew,flown forget,forgot,forgotten
  give,gave,given go,went,gone grow,grew,grown hear,heard hide,hid,hidden hold,held keep,kept know,knew,known
  lend,lent lose,lost make,made meet,met pay,paid ride,rode run,ran see,saw,seen sell,sold send,sent sing,sang
  sleep,slept speak,spoke spend,spent steal,stole,stolen swim,swam take,took,taken teach,taught think,thought
  wake,woke wear,wore,worn win,won write,wrote,written child,children foot,feet tooth,teeth
`).map((forms) => forms.split(","));

/** A message of only these words needs no recall, though each may matter in another. */
export const SMALL_TALK = `
  morning afternoon evening night today going things doing sounds worked works ahead mind see later welcome right
  доброе утро добрый день вечер спокойной ночи дела
`;
