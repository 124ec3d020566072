import './dawn.js';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import * as ort from 'onnxruntime-web/webgpu';
import { noise, runCases } from './cases.js';

const installed = (path) => new URL(`../node_modules/onnxruntime-web/${path}`, import.meta.url);
const { ModelProto } = createRequire(import.meta.url)(
  installed('lib/onnxjs/ort-schema/protobuf/onnx.js').pathname,
).onnx;
// Optimising the runtime's WebAssembly would take far longer than the run.
setFlagsFromString('--liftoff-only');
ort.env.wasm.numThreads = 1;
ort.env.wasm.wasmBinary = readFileSync(installed('dist/ort-wasm-simd-threaded.asyncify.wasm'));

const FLOAT = 1;
const values = (dims, seed) =>
  noise(
    dims.reduce((a, b) => a * b),
    seed,
  );

/** Runs a chain of operators, each `[name, dims of its weights]`, on one input. */
async function infer(dims, operators) {
  const graph = { name: 'chain', node: [], initializer: [] };
  for (const [index, [opType, weights]] of operators.entries()) {
    graph.node.push({ opType, input: [`x${index}`, ...(weights ? [`w${index}`] : [])], output: [`x${index + 1}`] });
    if (weights)
      graph.initializer.push({
        name: `w${index}`,
        dataType: FLOAT,
        dims: weights,
        floatData: [...values(weights, index)],
      });
  }
  const described = (name) => [{ name, type: { tensorType: { elemType: FLOAT } } }];
  Object.assign(graph, { input: described('x0'), output: described(`x${operators.length}`) });
  const model = ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish();
  const session = await ort.InferenceSession.create(model, { executionProviders: ['webgpu'] });
  const results = await session.run({ x0: new ort.Tensor(values(dims, 9), dims) });
  return Object.values(results)[0].data;
}

await runCases({
  perceptron: () => infer([8, 64], [['MatMul', [64, 32]], ['Add', [32]], ['Relu'], ['MatMul', [32, 10]], ['Softmax']]),
  convolution: () => infer([1, 3, 16, 16], [['Conv', [8, 3, 3, 3]], ['Sigmoid'], ['GlobalAveragePool']]),
});
