import './dawn.js';
import '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { noise, runCases } from './cases.js';

tf.env().set('WEBGPU_CPU_FORWARD', false);
if (!(await tf.setBackend('webgpu'))) throw new Error('No WebGPU backend');

const tensor = (shape, seed) => tf.tensor(noise(tf.util.sizeFromShape(shape), seed), shape);

await runCases({
  scatter() {
    const indices = tf.tensor(
      Int32Array.from({ length: 8192 }, (_, index) => index % 8),
      [8192, 1],
    );
    return tf.scatterND(indices, tensor([8192]), [8]).data();
  },
  matmul: () => tf.matMul(tensor([16, 4096], 1), tensor([4096, 16], 2)).data(),
  softmax: () => tf.softmax(tensor([8, 300])).data(),
  convolution: () => tf.conv2d(tensor([1, 16, 16, 3], 1), tensor([3, 3, 3, 8], 2), 1, 'same').data(),
  topk: () => tf.topk(tensor([4, 500]), 8).indices.data(),
  pooling: () => tf.maxPool(tf.relu(tensor([1, 12, 12, 4])), 2, 2, 'valid').data(),
  statistics: () => tf.moments(tf.cumsum(tensor([20, 240]), 1), 1).variance.data(),
});
