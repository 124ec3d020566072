// The text of `detcheck doctor`.
import { adapterAdvice } from '../device/advice.js';
import type { AdapterDescription } from '../device/open.js';

function describeAdapter({ name, driver, software, subgroupSizes: [least, most] }: AdapterDescription): string {
  const sizes = least === most ? `${least}` : `${least} to ${most}`;
  return `  ${name} (${software ? 'software' : 'hardware'})\n    ${driver}; subgroup size ${sizes}`;
}

/** `chosen` is what `--engine auto` uses. */
export function describeSetup(adapters: readonly AdapterDescription[], chosen: AdapterDescription): string {
  const lines = [
    `Node ${process.version} on ${process.platform} ${process.arch}, webgpu ${chosen.dawn}`,
    '',
    adapters.length > 0
      ? 'Adapters, for --engine gpu and --adapter:'
      : 'Dawn found no adapter, so --engine gpu cannot run.',
    ...adapters.map(describeAdapter),
    '',
  ];
  if (chosen.engine === 'gpu') return [...lines, `Checks run on ${chosen.name}.`].join('\n');
  const fallback = 'There is no hardware GPU, so checks run on the CPU engine, which needs nothing more.';
  return [...lines, fallback, '', adapterAdvice()].join('\n');
}
