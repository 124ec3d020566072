// `run --stress` beside a plain run: how many faulty kernels give differing bits, and what it costs.
import { checkLaunch, type Launch, openDevice, type RunOptions, run, type VariantReport } from 'detcheck';
import { inRepository } from '../files.ts';
import { printTable, type Row } from '../measure.ts';
import { CASES, loader } from '../stress/all-cases.ts';

const RUNS = 50;

/** `runMs` is the time of one run after the first few, which compile the shaders. */
async function runOnGpu(scenario: string, options: RunOptions): Promise<{ variant: VariantReport; runMs: number }> {
  const finishedAt = new Map<number, number>();
  const onProgress = ({ runsDone }: { runsDone: number }): void => {
    const isSteady = runsDone >= 3 && runsDone < (options.repeat ?? 0);
    if (isSteady && !finishedAt.has(runsDone)) finishedAt.set(runsDone, performance.now());
  };
  const { scenarios } = await run(scenario, { engine: 'gpu', races: 'off', workers: 1, ...options }, { onProgress });
  const [{ variants, problems }] = scenarios;
  if (variants.length === 0) throw new Error(`${scenario} did not run: ${problems}`);
  const spread = (values: number[]): number => Math.max(...values) - Math.min(...values);
  return { variant: variants[0], runMs: spread([...finishedAt.values()]) / spread([...finishedAt.keys()]) };
}

/** Whether two schedules on the CPU engine give different results. */
function hasWitness(code: string): boolean {
  const bindings = loader.caseBindings(code).map(({ data, format, size }, binding): Launch['bindings'][number] => {
    const bytes = new Uint8Array(data.buffer);
    return {
      group: 0,
      binding,
      resource: format ? { kind: 'texture', format, levels: [{ size, bytes }] } : { kind: 'buffer', bytes },
    };
  });
  const launch = { ...loader.caseDispatches(code)[0], code, file: 'case.wgsl', constants: {}, bindings };
  return checkLaunch(launch, { seed: 0, witnesses: true }).findings.some((each) => 'witness' in each && each.witness);
}

async function differingCases(stress: boolean): Promise<Set<string>> {
  const { variant } = await runOnGpu(inRepository('bench/stress/all-cases.ts'), { repeat: RUNS, stress });
  const fields = variant.spread?.fields.filter(({ differing }) => differing > 0) ?? [];
  return new Set(fields.map(({ name }) => CASES[Number.parseInt(name, 10)].name));
}

async function exposure(): Promise<void> {
  const [plain, stressed] = [await differingCases(false), await differingCases(true)];
  const expecting = (...verdicts: string[]): typeof CASES =>
    CASES.filter(({ expected }) => verdicts.includes(expected));
  const faulty = expecting('race', 'order-dependent');
  const witnessed = faulty.filter(({ code }) => hasWitness(code));
  const groups: [string, typeof CASES][] = [
    ['race or order-dependent, with a witness', witnessed],
    ['race, with no witness', faulty.filter((each) => !witnessed.includes(each))],
    ['out of bounds', expecting('out-of-bounds')],
    ['clean', expecting('clean', 'same-value')],
  ];
  console.log(`Cases whose bits differed in ${RUNS} runs.\n`);
  printTable(
    ['cases', 'count', 'plain', 'stressed'],
    groups.map(([title, cases]) => [
      title,
      cases.length,
      ...[plain, stressed].map((differing) => cases.filter(({ name }) => differing.has(name)).length),
    ]),
  );
  const missed = witnessed.filter(({ name }) => !stressed.has(name)).map(({ name }) => name);
  console.log(`With a witness, but not exposed by stress: ${missed.join(', ') || 'none'}.\n`);
}

async function overhead(): Promise<void> {
  const bothWays = async (scenario: string, options: RunOptions): Promise<Awaited<ReturnType<typeof runOnGpu>>[]> => [
    await runOnGpu(scenario, options),
    await runOnGpu(scenario, { ...options, stress: true }),
  ];
  const rows: Row[] = [];
  const addRow = (title: string, plain: number, stressed: number, { distinct }: VariantReport): void => {
    rows.push([title, plain, stressed, stressed / plain, distinct]);
  };
  for (const [size, repeat] of [
    [16, 60],
    [128, 12],
  ]) {
    const [plain, stressed] = await bothWays('collapse', { params: { size }, repeat, reductions: ['tree'] });
    addRow(`collapse ${size}³, ms per run`, plain.runMs, stressed.runMs, stressed.variant);
  }
  const [plain, stressed] = await bothWays(inRepository('bench/stress/kernels.ts'), { repeat: 2 });
  for (const [name, microseconds] of Object.entries(plain.variant.notes)) {
    addRow(`${name}, µs per dispatch`, Number(microseconds), Number(stressed.variant.notes[name]), stressed.variant);
  }
  printTable(['work', 'plain', 'stressed', 'ratio', 'distinct stressed results'], rows);
}

export default async function (): Promise<void> {
  const { engine, name } = (await openDevice()).description;
  if (engine === 'cpu') {
    console.log('Stress is measured only on a hardware GPU, and there is none.');
    return;
  }
  console.log(`On ${name}.\n`);
  await exposure();
  await overhead();
}
