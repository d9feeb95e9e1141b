import { Column } from "./column.ts";

const NONE = -1;

/**
 * A transcript's distinct words, numbered from 0. A log full of ids has hundreds of thousands, which objects in a Map
 * would hold in ten times the memory.
 */
export class Vocabulary {
  readonly stems = new Column();
  readonly rows = new Column();
  /** How many stretches hold each word. */
  readonly uses = new Column();
  /** Each word lies in the first free slot from its stem's low bits on. At most half are taken. */
  #slots = new Int32Array(64).fill(NONE);

  get size(): number {
    return this.stems.length;
  }

  /** The words that have this stem. */
  formsOf(stem: number): number[] {
    const forms: number[] = [];
    this.#walk(stem, (word) => forms.push(word));
    return forms;
  }

  /** Counts one use of a word, and gives its number. */
  use(stem: number, row: number): number {
    let word = this.size;
    const free = this.#walk(stem, (form) => {
      if (this.rows.get(form) === row) word = form;
    });
    if (word === this.size) {
      this.#slots[free] = word;
      this.stems.push(stem);
      this.rows.push(row);
      this.uses.push(0);
      if (2 * this.size > this.#slots.length) this.#grow();
    }
    this.uses.values[word] = this.uses.get(word) + 1;
    return word;
  }

  /** Visits the words that have this stem, and gives the free slot after them. */
  #walk(stem: number, visit?: (word: number) => void): number {
    const lowBits = this.#slots.length - 1;
    for (let slot = stem & lowBits; ; slot = (slot + 1) & lowBits) {
      const word = this.#slots[slot] as number;
      if (word === NONE) return slot;
      if (this.stems.get(word) === stem) visit?.(word);
    }
  }

  #grow(): void {
    this.#slots = new Int32Array(2 * this.#slots.length).fill(NONE);
    for (let word = 0; word < this.size; word++) this.#slots[this.#walk(this.stems.get(word))] = word;
  }
}
