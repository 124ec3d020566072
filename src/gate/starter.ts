// Copying the starter scenario and a CI template into a project.
import { constants, copyFileSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PACKAGE_ROOT } from '../base/version.js';
import { accessing } from '../formats/file-errors.js';
import { makeFolder } from '../formats/folders.js';

/** Each maps a path in the project to one in `templates/`. */
const SCENARIO = { 'scenarios/sum/scenario.ts': 'sum/scenario.ts', 'scenarios/sum/sum.wgsl': 'sum/sum.wgsl' };
const WORKFLOWS = {
  github: { '.github/workflows/detcheck.yml': 'ci/github.yml' },
  slurm: { 'detcheck-slurm.sh': 'ci/slurm.sh' },
  none: {},
};

export type CiSystem = keyof typeof WORKFLOWS;

/** Files that exist are left as they are. */
export function writeStarter(folder: string, ci: CiSystem): { path: string; written: boolean }[] {
  return Object.entries<string>({ ...SCENARIO, ...WORKFLOWS[ci] }).map(([name, template]) => {
    const path = join(folder, name);
    if (existsSync(path)) return { path, written: false };
    accessing('write', path, () => {
      makeFolder(dirname(path));
      copyFileSync(join(PACKAGE_ROOT, 'templates', template), path, constants.COPYFILE_EXCL);
    });
    return { path, written: true };
  });
}
