/* Colours Python's keywords, strings, numbers and comments, a line at a time. */
import { h } from "../../parts/dom.js";

/** @typedef {{kind: string, text: string}} Token */

const KEYWORDS = `and as assert async await break class continue def del elif else except False finally
  for from global if import in is lambda None nonlocal not or pass raise return True try while with yield`;

const TOKEN = new RegExp(
  [
    /(?<comment>#.*)/,
    /(?<block>[bfrtu]{0,2}(?:"""|'''))/,
    /(?<string>[bfrtu]{0,2}(?:"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?))/,
    /(?<word>[\p{L}_][\p{L}\p{N}_]*)/u,
    /(?<number>\d[\w.]*)/,
    /[^#"'\p{L}\d_]+/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "suy",
);
const keywords = new Set(KEYWORDS.split(/\s+/));
const MOST_COLORED_CHARACTERS = 2000;

/**
 * Where the string that these quotes opened ends, or -1.
 * @param {string} text
 * @param {string} quotes
 * @param {number} start
 */
function findEnd(text, quotes, start) {
  for (let at = start; at < text.length; at += text[at] === "\\" ? 2 : 1) {
    if (text.startsWith(quotes, at)) {
      return at + quotes.length;
    }
  }
  return -1;
}

/**
 * @param {string} text
 * @param {string} openQuotes Those of a string that began on an earlier line, or "".
 */
function splitLine(text, openQuotes) {
  /** @type {Token[]} */
  const tokens = [];
  let quotes = openQuotes;
  for (let at = 0; at < text.length; at += tokens[tokens.length - 1].text.length) {
    if (quotes !== "") {
      const end = findEnd(text, quotes, at);
      tokens.push({ kind: "string", text: text.slice(at, end >= 0 ? end : undefined) });
      quotes = end >= 0 ? "" : quotes;
      continue;
    }
    TOKEN.lastIndex = at;
    const match = TOKEN.exec(text);
    const { comment, block, string, word, number } = match?.groups ?? {};
    const kind = (comment && "comment") || ((block || string) && "string") || (number && "literal");
    tokens.push({
      kind: kind || (keywords.has(word) ? "keyword" : ""),
      text: match?.[0] ?? text.slice(at),
    });
    quotes = block?.slice(-3) ?? "";
  }
  return { tokens, quotes };
}

/**
 * The quotes that are open at the start of each line. That is known only up to the first gap: of a
 * library's file, the profile has only parts.
 * @param {Map<number, string>} lines
 */
export function findOpenQuotes(lines) {
  const open = ["", ""];
  for (let line = 1; lines.has(line); line++) {
    const text = lines.get(line) ?? "";
    open.push(/"""|'''/.test(text) ? splitLine(text, open[line]).quotes : open[line]);
  }
  return open;
}

/**
 * @param {string} text
 * @param {string} openQuotes
 */
export function highlight(text, openQuotes = "") {
  if (text.length > MOST_COLORED_CHARACTERS) {
    return [text];
  }
  return splitLine(text, openQuotes).tokens.map((token) => {
    return token.kind !== "" ? h("span", { class: token.kind }, token.text) : token.text;
  });
}
