import { Column } from "./column.ts";
import { FIELDS, type Field, type IndexFile, type Place, START } from "./index-file.ts";
import { KIND } from "./passage.ts";
import { Vocabulary } from "./vocabulary.ts";

const TERMS_AT = FIELDS.indexOf("terms");

/** A transcript's index in memory. Its stretches are numbered from 0. */
export class Catalogue {
  readonly vocabulary = new Vocabulary();
  readonly #words = new Column();
  /** For each stretch. */
  readonly #fields = FIELDS.map(() => new Column());
  readonly #firstWords = new Column();
  #place: Place = START;

  get count(): number {
    return this.#firstWords.length;
  }

  /** The words of every stretch, one stretch after another. */
  get words(): Int32Array {
    return this.#words.values;
  }

  /** One field of every stretch. */
  column(field: Field): Int32Array {
    return this.#columnOf(field).subarray(0, this.count);
  }

  get(stretch: number, field: Field): number {
    return (this.#columnOf(field)[stretch] as number) >>> 0;
  }

  wordsOf(stretch: number): Int32Array {
    const first = this.#firstWords.get(stretch);
    return this.words.subarray(first, first + this.get(stretch, "terms"));
  }

  /** The talk before or after a stretch of talk, nearest first. Material does not part a question from its reply. */
  talkBeside(stretch: number, step: -1 | 1, reach: number): number[] {
    const kinds = this.#columnOf("kind");
    const isTalk = (each: number) => (kinds[each] as number) <= KIND.assistant;
    const found: number[] = [];
    if (!isTalk(stretch)) return found;
    for (let other = stretch + step; other >= 0 && other < this.count && found.length < reach; other += step) {
      if (isTalk(other)) found.push(other);
    }
    return found;
  }

  /** Reads what the file has gained. False if that does not fit what was read before: the catalogue is then spoilt. */
  async update(file: IndexFile): Promise<boolean> {
    const place = await file.scan(this.#place, (block) => this.#take(block));
    if (place) this.#place = place;
    return place !== undefined;
  }

  #columnOf(field: Field): Int32Array {
    return (this.#fields[FIELDS.indexOf(field)] as Column).values;
  }

  #take(block: Int32Array): number {
    let at = 0;
    while (at + FIELDS.length <= block.length) {
      const end = at + FIELDS.length + 2 * ((block[at + TERMS_AT] as number) & 0xffff);
      if (end > block.length) break;
      this.#firstWords.push(this.#words.length);
      for (const column of this.#fields) column.push(block[at++] as number);
      for (; at < end; at += 2) this.#words.push(this.vocabulary.use(block[at] as number, block[at + 1] as number));
    }
    return at;
  }
}
