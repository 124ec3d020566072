// A convolutional network that classifies one batch after another. The argument is the number of batches.
import './dawn.js';
import '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { noise } from './cases.js';

await tf.setBackend('webgpu');
const tensor = (shape, seed) => tf.tensor(noise(tf.util.sizeFromShape(shape), seed), shape);
const filters = [3, 16, 32].map((inputs, layer) => tensor([3, 3, inputs, 16 << layer], layer));
const dense = tensor([64, 10], 3);
const batches = [4, 5].map((seed) => noise(8 * 32 * 32 * 3, seed));

for (let step = 0; step < Number(process.argv[2]); step++) {
  const classes = tf.tidy(() => {
    const images = tf.tensor(batches[step % 2], [8, 32, 32, 3]);
    const features = filters.reduce(
      (x, filter) => tf.maxPool(tf.relu(tf.conv2d(x, filter, 1, 'same')), 2, 2, 'valid'),
      images,
    );
    return tf.softmax(tf.matMul(tf.mean(features, [1, 2]), dense));
  });
  await classes.data();
  classes.dispose();
}
