import { platform } from '#platform';
import { InputError } from '../../base/errors.ts';
import type { Tf } from '../tensorflow.ts';
import type { NetEngine } from './engine.ts';
import { briefly, keepingBackend, onBackend } from './tfjs.ts';

/** Both packages register this one backend, so a process gets whichever was loaded first. */
const BACKEND = 'tensorflow';

const PACKAGES = { cuda: '@tensorflow/tfjs-node-gpu', tensorflow: '@tensorflow/tfjs-node' };

export function openLibtensorflow(tf: Tf, name: keyof typeof PACKAGES): NetEngine {
  try {
    // As it loads, the package makes its backend the current one.
    if (!tf.findBackendFactory(BACKEND)) keepingBackend(tf, () => platform.loadTensorFlow(PACKAGES[name]));
  } catch (cause) {
    throw new InputError(
      `The ${name} engine did not load (${briefly(cause)}). It runs in Node, after: npm install ${PACKAGES[name]}`,
      { cause },
    );
  }
  const { isUsingGpuDevice, isGPUPackage, binding } = tf.findBackend(BACKEND) as unknown as {
    isUsingGpuDevice: boolean;
    isGPUPackage: boolean;
    binding: { TF_Version: string };
  };
  if (name === 'cuda' && !isUsingGpuDevice) {
    throw new InputError(
      isGPUPackage
        ? 'The cuda engine found no GPU. It needs an NVIDIA driver, CUDA 11.2 and cuDNN 8; TF_CPP_MIN_LOG_LEVEL=0 shows which is missing. With a later CUDA, use the webgpu engine.'
        : `The cuda engine cannot share a process with ${PACKAGES.tensorflow}, which is loaded. Load only ${PACKAGES.cuda}.`,
    );
  }
  return {
    name,
    description: `TensorFlow ${binding.TF_Version} on ${isUsingGpuDevice ? 'a CUDA GPU' : 'the CPU'}`,
    tf,
    run: (work) => onBackend(tf, BACKEND, work),
  };
}
