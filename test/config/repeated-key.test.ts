import fc from "fast-check";
import JSON5 from "json5";
import { expect, test } from "vitest";
import { repeatedKey } from "../../src/config/repeated-key.ts";

test.each([
  ["{ a: 1, a: 2 }", "a"],
  ["{ a: 1, \\u0061: 2 }", "a"],
  [`{ agents: { defaults: { model: "x", 'model' /* again */ : "y" } } }`, "agents.defaults.model"],
  ['{ a: { b: 1 }, c: [{ b: 1 }, { b: 2 }], "a": {} }', "a"],
  ["{ a: { b: 1 }, c: { b: 1 }, b: 1 }", undefined],
  ['{ // a: 1,\n a: "a: {", /* a: 3 */ url: "http://a:1" }', undefined],
])("%s repeats %s", (text, key) => expect(repeatedKey(text)).toBe(key));

test("no written value repeats a key, until one is added", () => {
  const objects = fc.dictionary(fc.string({ minLength: 1 }), fc.jsonValue(), { minKeys: 1 });
  const property = fc.property(objects, (value) => {
    const [key] = Object.keys(value);
    const text = JSON5.stringify(value);
    expect(repeatedKey(text)).toBeUndefined();
    expect(repeatedKey(`${text.slice(0, -1)},${JSON.stringify(key)}:0}`)).toBe(key);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
