// Writes the JSON report's published schema from its TypeScript types. Run it after changing them.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createGenerator } from 'ts-json-schema-generator';

const inRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const [target = inRoot('schema/report.schema.json')] = process.argv.slice(2);

const generator = createGenerator({
  path: inRoot('src/diagnose/report.ts'),
  tsconfig: inRoot('tsconfig.build.json'),
  skipTypeCheck: true,
});
writeFileSync(
  target,
  `${JSON.stringify({ title: 'detcheck report', ...generator.createSchema('Report') }, null, 2)}\n`,
);
