import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Archive } from "../src/recall/archive.ts";

const DAY = 86_400_000;
const MINUTES_A_MESSAGE = 5;

/**
 * Each conversation in the folders, as an archive to search. A line of its file is a message of the owner (`U:`) or the
 * assistant (`A:`), a later question that the message above answers (`Q: question | the words that answer it`), or a
 * later message that needs nothing recalled (`N:`). An empty line ends a day.
 */
export function* talksIn(...folders) {
  const scratch = mkdtempSync(join(tmpdir(), "porthole-recall-"));
  try {
    const files = folders.flatMap((folder) =>
      readdirSync(folder)
        .sort()
        .map((name) => join(folder, name)),
    );
    for (const [number, file] of files.entries()) {
      const { entries, ...asked } = talkOf(readFileSync(file, "utf8"));
      const path = join(scratch, `${number}.jsonl`);
      writeFileSync(path, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
      yield { archive: new Archive(path), ...asked };
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function talkOf(file) {
  const [entries, questions, unrelated] = [[], [], []];
  for (const [day, lines] of file.split("\n\n").entries()) {
    let at = Date.UTC(2026, 1, 2, 9) + 4 * day * DAY;
    for (const [, mark, text] of lines.matchAll(/^(\w): (.*)/gm)) {
      const seq = entries.length + 1;
      const [question, answer] = text.split(" | ");
      if (mark === "U") entries.push({ type: "user", seq, at, text });
      if (mark === "A") entries.push({ type: "assistant", seq, at, content: [{ type: "text", text }] });
      if (mark === "Q") questions.push({ question, answer, message: entries.at(-1) });
      if (mark === "N") unrelated.push(text);
      if (entries.length === seq) at += MINUTES_A_MESSAGE * 60_000;
    }
  }
  return { entries, questions, unrelated };
}
