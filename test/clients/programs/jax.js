import './dawn.js';
import { defaultDevice, grad, init, jit, nn, numpy as np, random } from '@jax-js/jax';
import { noise, runCases } from './cases.js';

await init('webgpu');
defaultDevice('webgpu');

const array = (shape, seed) =>
  np.array(
    noise(
      shape.reduce((a, b) => a * b),
      seed,
    ),
    { shape },
  );

await runCases({
  sort: () => np.sort(array([3, 700])).data(),
  argsort: () => np.argsort(array([100])).data(),
  matmul: () => np.matmul(array([32, 64], 1), array([64, 32], 2)).data(),
  softmax: () => jit((x) => nn.softmax(x))(array([8, 100])).data(),
  gradient: () => grad((x) => np.sum(np.tanh(x).mul(3)))(array([500])).data(),
  random: () => random.uniform(random.key(7), [256]).data(),
});
