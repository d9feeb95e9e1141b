import { setImmediate as letOthersRun } from "node:timers/promises";
import { measure } from "../context/count.ts";
import { formatRecalled, lineOf, lineTokens } from "./format.ts";
import { type Hit, messageAt, pack, type Room } from "./pack.ts";
import { type Passage, passageOf } from "./passage.ts";
import type { Searcher } from "./search.ts";

export { formatPassages } from "./format.ts";
export type { Passage };

interface SearchOptions extends Room {
  /** Whether a message is still in the window. */
  skip(seq: number): boolean;
}

interface Source {
  name: string;
  archive: Archive;
  skip?(seq: number): boolean;
}

const HITS_KEPT = 64;
const HEADING_TOKENS = 4;

// The stemmers and word vectors load on first use.
const load = () => import("./search.ts");

/** Searches a transcript through an index file beside it, which it reads into memory once. It needs no closing. */
export class Archive {
  readonly path: string;
  #searcher: Searcher | undefined;

  constructor(transcriptPath: string) {
    this.path = transcriptPath;
  }

  /** The best passages, in the order they were said. */
  search(query: string, options: SearchOptions): Promise<Passage[]> {
    return this.#best(query, false, options);
  }

  /**
   * What to put in front of a new message, if it needs anything. All of its text fits the room. A passage that is
   * among those `recalledBefore` takes its share of the room, but is not given again.
   */
  async recall(
    message: string,
    { maxTokens, timeZone, skip }: SearchOptions,
    recalledBefore = "",
  ): Promise<{ passages: Passage[]; text: string } | undefined> {
    const inside = maxTokens - lineTokens(formatRecalled([], timeZone));
    const best = await this.#best(message, true, { maxTokens: inside, timeZone, skip });
    const passages = best.filter((passage) => !recalledBefore.includes(`\n${lineOf(passage)}\n`));
    return passages.length > 0 ? { passages, text: formatRecalled(passages, timeZone) } : undefined;
  }

  /** One whole message. */
  async read(seq: number): Promise<Passage | undefined> {
    const hit = await (await this.searcher()).locate(seq);
    const message = hit && messageAt(hit);
    return message && passageOf(message);
  }

  async searcher(): Promise<Searcher> {
    const { Searcher } = await load();
    this.#searcher ??= new Searcher(this.path);
    return this.#searcher;
  }

  async #best(text: string, unasked: boolean, { skip, ...room }: SearchOptions): Promise<Passage[]> {
    const { queryOf } = await load();
    const hits = await (await this.searcher()).hitsFor(queryOf(text, unasked), skip);
    return pack(hits, room, () => 0).get(this.path) ?? [];
  }
}

/** The best passages of them all, for each source that has any. Each takes a line of the room for its name. */
export async function searchAll(
  sources: readonly Source[],
  query: string,
  room: Room,
): Promise<{ name: string; passages: Passage[] }[]> {
  const { queryOf } = await load();
  const sought = queryOf(query, false);
  let best: Hit[] = [];
  for (const { archive, skip = () => false } of sources) {
    const hits = await (await archive.searcher()).hitsFor(sought, skip);
    best = [...best, ...hits].sort((a, b) => b.worth - a.worth).slice(0, HITS_KEPT);
    await letOthersRun();
  }
  const names = new Map(sources.map(({ name, archive }) => [archive.path, name]));
  const found = pack(best, room, (path) => measure(names.get(path) ?? "").tokens + HEADING_TOKENS);
  return [...names]
    .map(([path, name]) => ({ name, passages: found.get(path) ?? [] }))
    .filter(({ passages }) => passages.length > 0);
}
