// The commands as functions. Each loads on first use: scenarios import the package too, in every worker thread.

type Command = (...args: never[]) => Promise<unknown>;

function lazily<Loaded extends Command>(load: () => Promise<Loaded>): Loaded {
  return (async (...args) => (await load())(...args)) as Loaded;
}

/** `detcheck run`. Bad options throw; a scenario that cannot be checked gets the verdict `unchecked`. */
export const run = lazily(async () => (await import('./run.js')).run);

/** `detcheck check`: one launch file, or a reproducer's folder. */
export const check = lazily(async () => (await import('./check.js')).check);

/** `detcheck exec` for a Node program that uses WebGPU. */
export const exec = lazily(async () => (await import('./exec.js')).exec);

/** `detcheck exec --outputs` for any other program. */
export const execOutputs = lazily(async () => (await import('./exec-outputs.js')).execOutputs);

/** `detcheck sensitivity`. */
export const sensitivity = lazily(async () => (await import('./sensitivity.js')).sensitivity);

/** `detcheck merge`: joins the JSON reports of all shards. */
export const merge = lazily(async () => (await import('./merge.js')).merge);

/** `detcheck compare`: judges B against the reference A. */
export const compareFiles = lazily(async () => (await import('../compare/files.js')).compareFiles);
