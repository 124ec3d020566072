// Recognising a piece of WGSL wherever it has moved, however it is spaced, and whatever numbers its names now carry.
import type { Site } from '../base/source.js';
import type { Finding } from '../diagnose/report.js';
import { digestText } from '../trace/hash.js';

interface Word {
  text: string;
  start: number;
}

/** A line on its own need not be whole WGSL, so the shader's lexer would refuse some. */
const COMMENT_OR_WORD = /\/\/.*|\/\*.*?\*\/|(\p{XID_Continue}+|\S)/gu;
const NUMBERED_NAME = /^(?![fiu]32$|f16$|vec[234][fhiu]?$|mat[234]x[234][fh]?$)\D.*\d/;

function wordsOf(code: string): Word[] {
  return [...code.matchAll(COMMENT_OR_WORD)].flatMap(({ 1: text, index: start }) => (text ? { text, start } : []));
}

/** Names are numbered afresh in order of appearance, so `a1 = a2` and `a1 = a1` stay apart. */
function patternOf(words: readonly Word[]): string {
  const renamed = new Map<string, string>();
  for (const { text } of words) {
    if (NUMBERED_NAME.test(text) && !renamed.has(text)) renamed.set(text, `${unnumbered(text)}#${renamed.size}`);
  }
  return words.map(({ text }) => renamed.get(text) ?? text).join(' ');
}

export function unnumbered(name: string): string {
  return name.replace(/\d+/g, '');
}

/** Whether `code` stands on the site's line, and overlaps the site: a generated shader can be one long line. */
export function standsAt(code: string, { text, column, length }: Site): boolean {
  const wanted = wordsOf(code);
  const pattern = patternOf(wanted);
  const words = wordsOf(text);
  return words.some(({ start }, index) => {
    const last = words[index + wanted.length - 1];
    const overlaps = last && start < column - 1 + length && last.start + last.text.length >= column;
    return overlaps && patternOf(words.slice(index, index + wanted.length)) === pattern;
  });
}

/** Lets a code-scanning service know a finding again after the shader was edited elsewhere. */
export function fingerprintOf({ kind, sites }: Finding): string {
  return digestText(JSON.stringify([kind, sites.map(({ text }) => patternOf(wordsOf(text))).sort()]));
}
