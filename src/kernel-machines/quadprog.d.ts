declare module 'quadprog' {
  const quadprog: { solveQP: import('./solvers/quadprog.ts').SolveQP };
  export default quadprog;
}
