declare module 'quadprog' {
  const quadprog: { solveQP: import('./solver/quadprog.ts').SolveQP };
  export default quadprog;
}
