import { isIndex } from '../../base/checks.ts';
import { outputWidth } from '../../data/preparation/shape.ts';
import type { KernelSum } from '../../kernel-machines/ridge/kernel-sum.ts';
import { loadKernelSum } from '../../kernel-machines/ridge/kernel-sum.ts';
import { ArrayReader } from '../../model/array-reader.ts';
import { demand } from '../../model/stored.ts';
import type { MemberKind } from './member.ts';
import { evaluatedBy } from './member.ts';

/** Kernels with learnt metrics, on landmarks that they share. */
export const kernelMember: MemberKind<KernelSum> = {
  ...evaluatedBy<KernelSum>(loadKernelSum),

  store({ features, landmarks, kernels, intercepts }) {
    const [count, width] = landmarks.shape;
    const forms = kernels.map(({ kernel, factor }) => ({
      kernel,
      metric: factor.length > width ? 'full' : 'diagonal',
    }));
    const ofKernels = kernels.flatMap(({ factor, coefficients }, at) => [
      [`factor${at}`, factor],
      [`coefficients${at}`, coefficients],
    ]);
    return {
      head: { landmarks: count, kernels: forms },
      arrays: {
        ...(features && { features }),
        intercepts,
        landmarks: landmarks.data,
        ...Object.fromEntries(ofKernels),
      },
    };
  },

  restore({ head: { landmarks: count, kernels: forms }, arrays }, { preparation, outputs }) {
    demand(
      typeof count === 'number' &&
        isIndex(count, 2 ** 31) &&
        Array.isArray(forms) &&
        forms.every((form) => ['exponential', 'laplacian'].includes(form?.kernel)),
      'it does not say what its kernels are',
    );
    const read = new ArrayReader(arrays);
    const features = arrays.features && read.indices('features', outputWidth(preparation));
    const width = features?.length ?? outputWidth(preparation);
    const kernels = forms.map(({ kernel, metric }, at) => ({
      kernel,
      factor: read.numbers(`factor${at}`, metric === 'full' ? width * width : width),
      coefficients: read.numbers(`coefficients${at}`, count * outputs),
    }));
    const landmarks = { data: read.numbers('landmarks', count * width), shape: [count, width] as const };
    return { features, landmarks, kernels, intercepts: read.numbers('intercepts', outputs) };
  },
};
