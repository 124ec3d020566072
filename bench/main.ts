// `npm run bench [suite…]`: each suite in bench/suites times detcheck beside its peers and prints a table.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { parse } from 'node:path';

const known = readdirSync(new URL('suites', import.meta.url)).map((file) => parse(file).name);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = chosen.filter((name) => !known.includes(name));
if (unknown.length > 0) throw new Error(`No suite named ${unknown.join(', ')}. There are: ${known.join(', ')}`);

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const name of chosen) {
  console.log(`\n## ${name}\n`);
  const suite: { default(): Promise<void> } = await import(`./suites/${name}.ts`);
  await suite.default();
}
process.exit();
