// The tests of filters and conditional columns.
import type { Column } from "../api";
import { type Code, field, joined, m, queryName, syntax, value } from "./code";
import { kindOfColumn } from "./types";

export interface Operand {
  from: "value" | "column" | "parameter" | "null";
  text: string;
}

export interface Condition {
  column: string;
  operator: string;
  operand: Operand;
}

export const comparisons: [string, string][] = [
  ["=", "equals"],
  ["<>", "does not equal"],
  [">", "is greater than"],
  [">=", "is at least"],
  ["<", "is less than"],
  ["<=", "is at most"],
];

export const textTests: [string, string][] = [
  ["Text.Contains", "contains"],
  ["not Text.Contains", "does not contain"],
  ["Text.StartsWith", "begins with"],
  ["not Text.StartsWith", "does not begin with"],
  ["Text.EndsWith", "ends with"],
  ["not Text.EndsWith", "does not end with"],
];

export const blankOperand: Operand = { from: "value", text: "" };
export const newCondition = (column: string): Condition => ({ column, operator: "=", operand: blankOperand });

export function operandCode({ from, text }: Operand, kind: string): Code {
  if (from === "column") return field(text);
  if (from === "parameter") return queryName(text);
  return from === "null" ? m`null` : value(text, kind);
}

export function conditionCode({ column, operator, operand }: Condition, columns: Column[]): Code {
  const other = operandCode(operand, kindOfColumn(columns.find((each) => each.name === column)));
  return operator.includes("Text.")
    ? m`${syntax(operator)}(${field(column)}, ${other})`
    : m`${field(column)} ${syntax(operator)} ${other}`;
}

/** `literals` come from the server. */
export function amongValues(column: string, literals: string[], keep: boolean): Code {
  const tests = literals.map((literal) =>
    literal === "#nan"
      ? m`${field(column)} ${syntax(keep ? "<>" : "=")} ${field(column)}`
      : m`${field(column)} ${syntax(keep ? "=" : "<>")} ${syntax(literal)}`,
  );
  return tests.length === 0 ? syntax(String(!keep)) : m`(${joined(tests, keep ? " or " : " and ")})`;
}
