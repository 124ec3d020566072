// Turning `detcheck-ignore` comments and config entries into rules that say which findings they cover.
import type { Site } from '../base/source.js';
import { unknownName } from '../base/suggest.js';
import { type FindingKind, IGNORE_MARK, SUPPRESSIBLE_KINDS } from '../base/verdict.js';
import type { Finding, ScenarioReport, Suppression } from '../diagnose/report.js';
import { standsAt, unnumbered } from './code-pattern.js';
import type { Config } from './config.js';

export interface Rule {
  suppression: Omit<Suppression, 'matches' | 'stale'>;
  /** Whether it names the finding's place. The kind is checked apart. */
  covers(finding: Finding): boolean;
}

const COMMENT = new RegExp(`^${IGNORE_MARK}\\s+([^:]+):\\s*(\\S.*)$`);

export function configRules({ path, suppressions }: Config, scenarioName: string): Rule[] {
  return suppressions.flatMap(({ kind, reason, code, file, kernel, scenario = scenarioName }, index) => {
    if (scenario !== scenarioName) return [];
    const inKernel = (finding: Finding): boolean =>
      kernel === undefined || ('at' in finding && unnumbered(finding.at.kernel) === unnumbered(kernel));
    const atSite = (site: Site): boolean =>
      (file === undefined || endsWithPath(site.file, file)) && (code === undefined || standsAt(code, site));
    return {
      suppression: { kinds: [kind], reason, file: path, entry: index + 1 },
      covers: (finding: Finding) => inKernel(finding) && finding.sites.some(atSite),
    };
  });
}

function endsWithPath(path: string, end: string): boolean {
  const slashed = (text: string): string => `/${text.replaceAll('\\', '/').replace(/^\.?\//, '')}`;
  return slashed(path).endsWith(slashed(end));
}

/** A comment that cannot be understood suppresses nothing, and is a problem. */
export function commentRules({ ignoreComments = [], sources = {} }: ScenarioReport): {
  rules: Rule[];
  problems: string[];
} {
  const rules: Rule[] = [];
  const problems: string[] = [];
  for (const { file, line, column, text } of ignoreComments) {
    const parsed = parseComment(text.slice(column - 1));
    if (typeof parsed === 'string') {
      problems.push(`${file}:${line}: ${parsed}`);
      continue;
    }
    const [first, last] = coveredLines(sources[file].split('\n'), line);
    rules.push({
      suppression: { ...parsed, file, line },
      covers: ({ sites }) => sites.some((site) => site.file === file && site.line >= first && site.line <= last),
    });
  }
  return { rules, problems };
}

/** A string says what is wrong with it. */
function parseComment(comment: string): Pick<Suppression, 'kinds' | 'reason'> | string {
  const match = COMMENT.exec(comment.trim());
  if (!match) return `A suppression needs a kind and a reason, as in \`// ${IGNORE_MARK} race: why it is harmless\`.`;
  const kinds = match[1].trim().split(/[\s,]+/);
  const stray = kinds.find((kind) => !(SUPPRESSIBLE_KINDS as readonly string[]).includes(kind));
  if (stray !== undefined) return unknownName('suppressible kind', stray, [...SUPPRESSIBLE_KINDS]);
  return { kinds: kinds as FindingKind[], reason: match[2] };
}

/** A comment after code covers that line. One on a line of its own covers the next statement, but no block below it. */
function coveredLines(lines: readonly string[], commentLine: number): [number, number] {
  const codeOn = (line: number): string => lines[line - 1].split('//')[0].trim();
  if (codeOn(commentLine) !== '') return [commentLine, commentLine];
  let last = commentLine;
  while (last < lines.length && !/[;{}]/.test(codeOn(last))) last++;
  return [commentLine, last];
}
