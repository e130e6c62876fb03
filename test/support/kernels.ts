export const dot = (a: number[], b: number[]) => a.reduce((total, value, j) => total + value * b[j], 0);
const squaredDistance = (a: number[], b: number[]) => a.reduce((total, value, j) => total + (value - b[j]) ** 2, 0);

/** The kernels as their definitions read. */
export function plainKernel(kind: string, { gamma = 0, degree = 3, coef0 = 0 }) {
  return (a: number[], b: number[]) => {
    if (kind === 'rbf') return Math.exp(-gamma * squaredDistance(a, b));
    if (kind === 'laplacian')
      return Math.exp(-gamma * a.reduce((total, value, j) => total + Math.abs(value - b[j]), 0));
    if (kind === 'exponential') return Math.exp(-gamma * Math.sqrt(squaredDistance(a, b)));
    if (kind === 'poly') return (gamma * dot(a, b) + coef0) ** degree;
    return kind === 'sigmoid' ? Math.tanh(gamma * dot(a, b) + coef0) : dot(a, b);
  };
}
