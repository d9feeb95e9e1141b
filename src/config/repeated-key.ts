import JSON5 from "json5";

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'|[{}:]|[^\s{}[\]:,"'/]+/g;

/** The path of the first key that one object of this valid JSON5 gives twice. A parser silently keeps the last. */
export function repeatedKey(json5: string): string | undefined {
  const open: string[][] = [];
  let previous = "";
  for (const [token] of json5.matchAll(TOKEN)) {
    if (token.startsWith("/")) continue;
    if (token === "{") open.push([]);
    else if (token === "}") open.pop();
    else if (token === ":") {
      const keys = open.at(-1) ?? [];
      const [key = ""] = Object.keys(JSON5.parse(`{${previous}:0}`));
      const repeated = keys.includes(key);
      keys.push(key);
      if (repeated) return open.map((each) => each.at(-1)).join(".");
    }
    previous = token;
  }
  return undefined;
}
