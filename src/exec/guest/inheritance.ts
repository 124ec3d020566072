// Keeping the preload in child processes and worker threads that are given an environment of their own.
// Without it they would run unchecked, and nothing would say so.
import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import workerThreads from 'node:worker_threads';
import { guestEnvironment } from '../order.js';

type Environment = NodeJS.ProcessEnv;

export function passOnEnvironment(folder: string): void {
  const completed = (env: Environment): Environment => ({ ...env, ...guestEnvironment(folder, env) });
  const completeOptions = (args: unknown[]): unknown[] =>
    args.map((arg) => (hasEnvironment(arg) ? { ...arg, env: completed(arg.env) } : arg));

  for (const name of ['spawnSync', 'execSync', 'execFileSync'] as const) {
    const apply = (target: CallableFunction, self: unknown, args: unknown[]): unknown => {
      // Without options, the child gets the program's own environment, which it may have changed.
      const own = process.env;
      process.env = completed(own);
      try {
        return Reflect.apply(target, self, completeOptions(args));
      } finally {
        process.env = own;
      }
    };
    Reflect.set(childProcess, name, new Proxy(childProcess[name], { apply }));
  }
  workerThreads.Worker = new Proxy(workerThreads.Worker, {
    construct: (target, args, subclass) => Reflect.construct(target, completeOptions(args), subclass),
  });
  syncBuiltinESMExports();

  // All the asynchronous ways to start a process end here.
  const prototype = childProcess.ChildProcess.prototype as unknown as {
    spawn(options: { envPairs?: string[] }): number;
  };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const pairs = (options.envPairs ?? []).map((pair) => pair.split(/(?<=.)=(.*)/s, 2));
    const envPairs = Object.entries(completed(Object.fromEntries(pairs))).map((pair) => pair.join('='));
    return spawn.call(this, { ...options, envPairs });
  };
}

function hasEnvironment(value: unknown): value is { env: Environment } {
  const env = (value as { env?: unknown } | undefined)?.env;
  return typeof env === 'object' && env !== null;
}
