// Gradient descent on a two-layer perceptron. The argument is the number of steps.
import './dawn.js';
import { defaultDevice, init, jit, numpy as np, valueAndGrad } from '@jax-js/jax';
import { noise } from './cases.js';

await init('webgpu');
defaultDevice('webgpu');
const array = (rows, columns, seed) => np.array(noise(rows * columns, seed), { shape: [rows, columns] });
const [inputs, targets] = [array(128, 64, 1), array(128, 8, 2)];
const loss = ([hidden, output], x, y) => np.mean(np.square(np.matmul(np.tanh(np.matmul(x, hidden)), output).sub(y)));
const descend = jit((weights, x, y) => {
  const [value, gradients] = valueAndGrad(loss)(
    weights.map((each) => each.ref),
    x,
    y,
  );
  return [value, weights.map((each, layer) => each.sub(gradients[layer].mul(0.01)))];
});

let weights = [array(64, 128, 3), array(128, 8, 4)];
for (let step = 0; step < Number(process.argv[2]); step++) {
  const [value, next] = descend(weights, inputs.ref, targets.ref);
  weights = next;
  await value.data();
}
