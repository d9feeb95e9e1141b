import { readdirSync } from "node:fs";
import { join } from "node:path";
import { measure } from "../src/context/count.ts";
import { talksIn } from "./talks.ts";

const TALKS = "bench/talks";
/** The conversations that the target is judged on. */
export const EVERYDAY = ["brief", "wordy"];
const ROOM = { maxTokens: 800, timeZone: "UTC", skip: () => false };

const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

export async function printRecall() {
  const rows = {};
  for (const groups of [EVERYDAY, ...readdirSync(TALKS).map((group) => [group])]) {
    const { questions, hitRate, meanTokens, mostTokens, unrelated, falseAlarmRate } = await measureRecall(groups);
    rows[groups.join(" and ")] = {
      questions,
      "brought back": percent(hitRate),
      "mean tokens": Math.round(meanTokens),
      "most tokens": mostTokens,
      "need nothing": unrelated,
      "false alarms": percent(falseAlarmRate),
    };
  }
  console.log(`\nAutomatic recall of questions in other words, within ${ROOM.maxTokens} tokens`);
  console.table(rows);
}

/**
 * A hit brings back the answer's words, from the message that holds them. A false alarm brings back anything for a
 * message that needs nothing.
 */
export async function measureRecall(groups) {
  const [hits, tokens, alarms] = [[], [], []];
  for (const { archive, questions, unrelated } of talksIn(...groups.map((group) => join(TALKS, group)))) {
    for (const { question, answer, message } of questions) {
      const { passages = [], text = "" } = (await archive.recall(question, ROOM)) ?? {};
      hits.push(passages.some(({ seq, text }) => seq === message.seq && text.includes(answer)));
      tokens.push(measure(text).tokens);
    }
    for (const message of unrelated) alarms.push(Boolean(await archive.recall(message, ROOM)));
  }
  return {
    questions: hits.length,
    hitRate: mean(hits),
    meanTokens: mean(tokens),
    mostTokens: Math.max(...tokens),
    unrelated: alarms.length,
    falseAlarmRate: mean(alarms),
  };
}
