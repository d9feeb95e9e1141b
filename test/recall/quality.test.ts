import { expect, test } from "vitest";
import { EVERYDAY, measureRecall } from "../../bench/recall.ts";

test.each([
  [EVERYDAY, 0.8, 0.42],
  [["terse"], 0.93, 0.32],
  [["spanish", "german", "russian", "chinese"], 0.57, 0.5],
])("automatic recall does no worse on the bench's conversations: %s", async (groups, leastHits, mostAlarms) => {
  const { hitRate, falseAlarmRate, mostTokens } = await measureRecall(groups);
  expect(hitRate).toBeGreaterThanOrEqual(leastHits);
  expect(falseAlarmRate).toBeLessThan(mostAlarms);
  expect(mostTokens).toBeLessThanOrEqual(800);
});
