// M in parts. Whatever a user named or typed is a part of its own, which the server quotes or parses.

export interface CodePart {
  kind: "syntax" | "text" | "name" | "field" | "value" | "formula" | "previous";
  text?: string;
  type?: string;
}
export type Code = CodePart[];

/** For the page's own words, such as `Order.Ascending`. */
export const syntax = (text: string): Code => [{ kind: "syntax", text }];
export const text = (text: string): Code => [{ kind: "text", text }];
export const queryName = (text: string): Code => [{ kind: "name", text }];
export const formula = (text: string): Code => [{ kind: "formula", text }];
export const value = (text: string, type: string): Code => [{ kind: "value", text, type }];
export const previous: Code = [{ kind: "previous" }];

/** Takes no bare strings, so that nothing reaches the M unquoted by accident. */
export function m(words: TemplateStringsArray, ...parts: Code[]): Code {
  return words.flatMap((word, index) => [...syntax(word), ...(parts[index] ?? [])]);
}

export function joined(items: Code[], separator = ", "): Code {
  return items.flatMap((item, index) => (index === 0 ? item : [...syntax(separator), ...item]));
}

export const fieldName = (text: string): Code => [{ kind: "field", text }];
export const field = (name: string): Code => m`[${fieldName(name)}]`;
export const list = (items: Code[]): Code => m`{${joined(items)}}`;
export const texts = (items: string[]): Code => list(items.map(text));

/** An attribute's value, from its JSON. Fields that are undefined are left out. */
export function literal(json: unknown): Code {
  if (typeof json === "string") return text(json);
  if (Array.isArray(json)) return list(json.map(literal));
  if (typeof json !== "object" || json === null) return syntax(JSON.stringify(json));
  const fields = Object.entries(json).filter(([, each]) => each !== undefined);
  return m`[${joined(fields.map(([name, each]) => m`${fieldName(name)} = ${literal(each)}`))}]`;
}

export function steps(...named: [name: string, code: Code][]): Code {
  const lines = named.map(([name, code]) => m`  ${syntax(name)} = ${code}`);
  return m`let\n${joined(lines, ",\n")}\nin\n  ${syntax(named.at(-1)?.[0] ?? "")}`;
}

export function unusedName(name: string, taken: string[]): string {
  let unused = name;
  for (let number = 1; taken.includes(unused); number++) unused = `${name}.${number}`;
  return unused;
}
