import { expect, test } from "vitest";
import { heldStep, startBot } from "../support/bot.ts";
import { until } from "../support/program.ts";

const callRead = { calls: [{ name: "read", input: { path: "." } }] };
const said = (body) =>
  body.messages.filter(({ role }) => role === "user").map(({ content }) => content.replace(/^\[.*\]\n/gm, ""));

/** A bot whose first message is being answered, until `release` is called. */
async function busyBot(directive, step = { text: "first answer" }) {
  const bot = await startBot();
  if (directive) await bot.ask(directive, "is now");
  const held = heldStep(step);
  bot.model.script(held.step);
  bot.model.answer = (body) => `answer to ${said(body).at(-1).replaceAll("\n\n", "+")}`;
  bot.platform.say("one");
  await bot.requested(1);
  const arrive = async (...texts) => {
    for (const text of texts) bot.platform.say(text);
    await bot.ask("/whoami", "an owner");
  };
  const answers = () => bot.texts().filter((text) => text.includes("answer to"));
  return { bot, release: held.release, arrive, answers };
}

test("followup: each message gets its own run, in order, and runs never overlap", async () => {
  const { bot, release, arrive, answers } = await busyBot();
  await arrive("two", "three");
  expect(bot.model.requests).toHaveLength(1);
  release();
  await bot.heard("answer to three");
  expect(answers()).toEqual(["answer to two", "answer to three"]);
});

test("collect: what waited is answered in one run", async () => {
  const { bot, release, arrive, answers } = await busyBot("/queue collect");
  await arrive("two", "three");
  release();
  await bot.heard("answer to");
  expect(answers()).toEqual(["answer to two+three"]);
});

test("debounce: a message that comes after the run has ended still joins those that waited", async () => {
  const { bot, release, arrive, answers } = await busyBot("/queue collect debounce:2s");
  await arrive("two");
  await bot.after(release, "first answer");
  await arrive("three");
  await bot.heard("answer to");
  expect(answers()).toEqual(["answer to two+three"]);
});

test("steer: the message joins the run at its next step", async () => {
  const { bot, release, arrive } = await busyBot("/queue steer", callRead);
  await arrive("two");
  release();
  await bot.heard("answer to two");
  expect(bot.model.requests).toHaveLength(2);
  expect(bot.request.messages.map(({ role }) => role).join()).toBe("system,user,assistant,tool,assistant,user");
});

test("steer: a message that no step took is answered afterwards", async () => {
  const { bot, release, arrive } = await busyBot("/queue steer");
  await arrive("two");
  release();
  await bot.heard(/first answer[\s\S]*answer to two/);
});

test.each([
  { name: "saved", directive: "/queue interrupt", message: "two" },
  { name: "for one message", directive: undefined, message: "/queue interrupt two" },
])("interrupt, $name: the run is cancelled and the new message answered", async ({ directive, message }) => {
  const { bot } = await busyBot(directive, {});
  await bot.ask(message, "answer to one+two");
  await until(() => expect(bot.model.requests[0].cancelled).toBe(true));
});

test.each([
  { drop: "new", dropped: "four", answered: ["two", "three"] },
  { drop: "old", dropped: "two", answered: ["three", "four"] },
])("cap with drop:$drop reports the dropped message and keeps it on disk", async ({ drop, dropped, answered }) => {
  const { bot, release, arrive, answers } = await busyBot(`/queue cap:2 drop:${drop}`);
  await arrive("two", "three", "four");
  await bot.heard(`“${dropped}” was dropped`);
  release();
  await until(() => expect(answers()).toEqual(answered.map((text) => `answer to ${text}`)));
  expect(said(bot.request)).not.toContain(dropped);
  expect(bot.home.entries()).toContainEqual(expect.objectContaining({ text: dropped, setAside: "dropped" }));
});

test("while a model hangs, every command answers and other sessions go on", async () => {
  const { bot } = await busyBot(undefined, {});
  await bot.ask("/status", "running");
  for (const command of [
    "/context detail",
    "/context json",
    "/think low",
    "/models",
    "/sessions",
    "/help",
    "/compact",
  ]) {
    await bot.ask(command);
  }
  await bot.ask("elsewhere", "answer to elsewhere", { group: "500", mention: true });
  expect(bot.model.requests[0].cancelled).toBe(false);
});

test("/stop cancels the call, clears the queue and keeps what was said", async () => {
  const { bot, arrive } = await busyBot(undefined, { text: "half an" });
  await bot.heard("half an");
  await arrive("two");
  await bot.ask("/stop now", "Stopped. 1 waiting message will not be answered.");
  await until(() => expect(bot.model.requests[0].cancelled).toBe(true));
  await bot.ask("three", "answer to three");
  expect(bot.request.messages.slice(1).map(({ content }) => content.split("\n").at(-1))).toEqual([
    "one",
    "half an…",
    "three",
  ]);
  expect(bot.home.entries()).toContainEqual(expect.objectContaining({ text: "two", setAside: "stopped" }));
  await bot.ask("/stop", "Nothing is running.");
});

test("a request stopped before any reply is marked as no longer wanted", async () => {
  const { bot } = await busyBot(undefined, {});
  await bot.ask("/stop", "Stopped");
  await bot.ask("two", "answer to two");
  expect(bot.request.messages[2]).toEqual({ role: "assistant", content: expect.stringContaining("no longer wanted") });
});

test("/stop ends a compaction, which changes nothing", async () => {
  const bot = await startBot();
  for (const turn of [1, 2, 3]) await bot.ask(`turn ${turn}`);
  bot.model.script({ hang: true });
  bot.platform.say("/compact");
  await bot.requested(4);
  await bot.ask("/stop", "The compaction was stopped, and nothing changed.");
  await bot.ask("/status", "0 compactions");
});

test("/new during a run: the answer is finished in the old session, and the new one is clean", async () => {
  const { bot, release, arrive } = await busyBot();
  await arrive("two");
  await bot.ask("/new", "finished there");
  await bot.ask("/sessions delete 1", "still answering");
  await bot.ask("three", "answer to three");
  expect(said(bot.request)).toEqual(["three"]);
  release();
  await bot.heard("answer to two");
  expect(said(bot.request)).toEqual(["one", "two"]);
});

test("/compact during a run says so at once, and compacts after it", async () => {
  const bot = await startBot();
  for (const turn of [1, 2, 3]) await bot.ask(`turn ${turn}`);
  const { step, release } = heldStep();
  bot.model.script(step, "summary");
  bot.platform.say("turn 4");
  await bot.ask("/compact", "I will do that once");
  await bot.requested(4);
  release();
  await bot.heard(/held answer[\s\S]*Compacted 4 messages/);
});
