import { chatCost, soak } from "./chats.ts";

const WINDOWS = [8000, 32_000, 128_000];
const SOAK_TURNS = 2000;

function table(title, rows) {
  console.log(`\n${title}`);
  console.table(rows);
}

/** What a long chat costs, what is recalled of it, and whether it ever overflows. */
export async function printMemoryFigures(script, newHome) {
  async function atEachWindow(measure) {
    const rows = {};
    for (const window of WINDOWS) rows[window] = await measure({ script, home: newHome(), window });
    return rows;
  }
  table("A 60-turn chat, by window", await atEachWindow(chatCost));
  table(`A soak of ${SOAK_TURNS} turns, by window`, await atEachWindow((setting) => soak(setting, SOAK_TURNS)));
}
