/** A folder of src imports only from those before it. docs/architecture.md says what each is for. */
const LAYERS = [
  'base',
  'margin',
  'compute',
  'data',
  'model',
  'kernel-machines',
  'boosting',
  'trees',
  'deep',
  'auto',
  'tags',
  'families',
  'selection',
  'inspection',
  'interchange',
  'report',
  'experiments',
  'node',
  'queue',
  'playground',
  'cli',
];

export default {
  forbidden: [
    { name: 'no-circles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'no-node-in-pages',
      severity: 'error',
      from: { path: '^src/playground/' },
      to: { dependencyTypes: ['core'] },
    },
    ...LAYERS.slice(0, -1).map((layer, at) => ({
      name: `${layer}-imports-earlier-layers`,
      severity: 'error',
      from: { path: `^src/${layer}/` },
      to: { path: `^src/(${LAYERS.slice(at + 1).join('|')})/` },
    })),
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
