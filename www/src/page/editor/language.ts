// DML's highlighting. It only colours words: the compiler decides what they mean.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

interface State {
  /** Matches up to the end of the comment or string that is open. */
  open?: { end: RegExp; style: string };
}

const OPENERS: [string, NonNullable<State["open"]>][] = [
  ["/*", { end: /^.*?\*\//, style: "comment" }],
  ['"', { end: /^(?:[^"\\]|\\.)*"/, style: "string" }],
  ["'", { end: /^(?:[^'\\]|\\.)*'/, style: "string" }],
];

const WORDS: [RegExp, string | null][] = [
  [/^#.*/, "comment"],
  [/^(?:if|else|while|for|parfor|in|function|externalFunction|implemented|return|source|setwd|as)(?![\w.])/, "keyword"],
  [/^task(?=\s+\w+\s*\{)/, "keyword"],
  [/^(?:TRUE|FALSE|NaN|Inf|pi)\b|^\$\w+/, "atom"],
  [/^(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?/, "number"],
  [
    /^(?:matrix|frame|list)\[(?:double|string|unknown|int|integer|boolean)\]|^(?:double|int|integer|boolean|string)(?= +[a-z])/i,
    "typeName",
  ],
  [/^[a-z][\w.]*(?:::\w+)?(?=\s*\()/i, "variableName.function"],
  [/^[a-z][\w.]*/i, null],
  [/^(?:%[*/]?%|[-+*/^<>=!&|]+?)/, "operator"],
];

function token(stream: StringStream, state: State): string | null {
  state.open ??= OPENERS.find(([opener]) => stream.match(opener))?.[1];
  if (state.open) {
    const { end, style } = state.open;
    if (stream.match(end)) state.open = undefined;
    else stream.skipToEnd();
    return style;
  }
  const word = WORDS.find(([pattern]) => stream.match(pattern));
  if (!word) stream.next();
  return word?.[1] ?? null;
}

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
  { tag: tags.keyword, color: "var(--keyword)", fontWeight: "600" },
  { tag: tags.string, color: "var(--string)" },
  { tag: [tags.number, tags.atom], color: "var(--number)" },
  { tag: [tags.typeName, tags.operator], color: "var(--keyword)" },
  { tag: tags.function(tags.variableName), color: "var(--accent)" },
]);

export const dml: Extension = [
  StreamLanguage.define<State>({
    name: "dml",
    token,
    startState: () => ({}),
    languageData: { commentTokens: { line: "#" } },
  }),
  syntaxHighlighting(colours),
];
