// jstat ships no types. This is the part that statistics.ts uses.
declare module 'jstat' {
  const jStat: {
    /** The regularised incomplete beta function Iₓ(a, b). */
    ibeta(x: number, a: number, b: number): number;
    studentt: { inv(p: number, freedom: number): number };
  };
  export default jStat;
}
