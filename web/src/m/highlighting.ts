// Colours for M. Whether it is correct is for the server to say.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

export const keywords =
  "and as catch each else error if in is let meta not nullable optional or otherwise section shared then try type".split(
    " ",
  );

interface Inside {
  closer: RegExp | null;
  token: string;
}

const language = StreamLanguage.define<Inside>({
  startState: () => ({ closer: null, token: "" }),
  token(stream, inside) {
    if (!inside.closer) {
      if (stream.eatSpace()) return null;
      if (stream.match(/^\/\/.*/)) return "comment";
      if (stream.match("/*")) Object.assign(inside, { closer: /^.*?\*\//, token: "comment" });
      else if (stream.match(/^#?"/)) {
        Object.assign(inside, {
          closer: /^(?:[^"]|"")*"(?!")/,
          token: stream.current() === '"' ? "string" : "variableName",
        });
      }
    }
    if (inside.closer) {
      if (stream.match(inside.closer)) inside.closer = null;
      else stream.skipToEnd();
      return inside.token;
    }
    if (stream.match(/^\[[^[\]"=,]+\]/)) return "propertyName";
    if (stream.match(/^(0x[\da-f]+|\d*\.?\d+(e[+-]?\d+)?)/i)) return "number";
    if (stream.match(/^#?[\p{L}_][\p{L}\p{N}_]*(\.[\p{L}_][\p{L}\p{N}_]*)*/u)) {
      const word = stream.current();
      if (keywords.includes(word)) return "keyword";
      if (/^(true|false|null)$/.test(word)) return "number";
      return /[.#]/.test(word) ? "className" : "variableName";
    }
    stream.next();
    return "punctuation";
  },
  mergeTokens: false,
  languageData: {
    commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
  },
});

const colours = HighlightStyle.define([
  { tag: tags.keyword, class: "m-keyword" },
  { tag: tags.string, class: "m-text" },
  { tag: tags.number, class: "m-number" },
  { tag: tags.comment, class: "m-comment" },
  { tag: tags.className, class: "m-library" },
  { tag: tags.propertyName, class: "m-field" },
]);

export const highlighting = [language, syntaxHighlighting(colours)];
