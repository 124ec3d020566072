// The manual's pages, and the code blocks in them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './cli.js';

const FENCED = /^```(\w*)\n(.*?)^```$/gms;

export const PAGES = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)];

export const textOf = (page) => readFileSync(join(root, page), 'utf8');

export const proseOf = (page) => textOf(page).replace(FENCED, '');

export const blocksOf = (page, language) =>
  [...textOf(page).matchAll(FENCED)].filter((match) => match[1] === language).map((match) => match[2]);

/** The lines of `sh` blocks, and the first of each `console` block with the output that is shown for it. */
export function commandsOf(page): { command: string; shown?: string }[] {
  const typed = blocksOf(page, 'sh').flatMap((block) => block.trim().split(/\n| && /));
  const sessions = blocksOf(page, 'console').map((block) => /^\$ (.*?)\n(.*)/s.exec(block));
  return [
    ...typed.map((line) => ({ command: line.replace(/ +#.*/, '') })),
    ...sessions.map(([, command, shown]) => ({ command, shown })),
  ];
}
