// Turning a place in the code that runs into the place in its source, for TypeScript, test runners and bundles.
import { readFileSync } from 'node:fs';
import { createRequire, SourceMap } from 'node:module';
import { isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { getOrCreate } from '../../base/collections.js';
import type { CallSite } from '../../base/source.js';

/** Where each script says its map is, by the script's path. Empty for a script that has none. */
const mapUrls = new Map<string, string>();
const translators = new Map<string, (site: CallSite) => CallSite>();

export function inSource(site: CallSite): CallSite {
  const translate = getOrCreate(translators, site.file, () => translatorFor(site.file));
  return translate(site);
}

function translatorFor(file: string): (site: CallSite) => CallSite {
  try {
    if (!mapUrls.has(file)) listScripts();
    const scriptUrl = pathToFileURL(file);
    const mapUrl = new URL(mapUrls.get(file) || 'none:', scriptUrl);
    const isInline = mapUrl.protocol === 'data:';
    const text = isInline ? Buffer.from(mapUrl.href.split('base64,')[1], 'base64') : readFileSync(mapUrl);
    const map = new SourceMap(JSON.parse(text.toString()));
    return (site) => {
      const entry = map.findEntry(site.line - 1, site.column - 1);
      if (!('originalSource' in entry)) return site;
      const source = new URL(entry.originalSource, isInline ? scriptUrl : mapUrl);
      if (source.protocol !== 'file:') return site;
      return { file: fileURLToPath(source), line: entry.originalLine + 1, column: entry.originalColumn + 1 };
    };
  } catch {
    // Most scripts have no map, and a broken one is no reason to stop a check.
    return (site) => site;
  }
}

/** Only the inspector knows the maps of scripts that a test runner has evaluated by itself. */
function listScripts(): void {
  const { Session }: typeof import('node:inspector') = createRequire(import.meta.url)('node:inspector');
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url, sourceMapURL = '' } }) => {
    if (url.startsWith('file:') || isAbsolute(url)) {
      mapUrls.set(isAbsolute(url) ? url : fileURLToPath(url), sourceMapURL);
    }
  });
  session.post('Debugger.enable');
  session.disconnect();
}
