type Head = Record<string, unknown>;

const CLASSIFIER = { task: 'classification', multiclass: 'one-vs-one' };
const ONE_VS_ONE = { multiclass: 'one-vs-one' };

/** What a spec of version 1 left unsaid, since there was no choice. */
const UNSAID = new Map<unknown, object>([
  ['svm', CLASSIFIER],
  ['ldm', CLASSIFIER],
  ['odm', CLASSIFIER],
  ['adaboost', ONE_VS_ONE],
  ['arc-gv', ONE_VS_ONE],
]);

/** Its only encoder was that of categories, which knew a spelling exactly, and took a gap for the commonest. */
function migratedPreparation(preparation: Head | undefined): Head | undefined {
  if (!Array.isArray(preparation?.encodings)) return preparation;
  const encodings = preparation.encodings.map((encoding) => {
    const { column, categories, fill } = Object(encoding);
    return {
      column,
      kind: 'category',
      categories,
      gap: fill < categories?.length ? fill : undefined,
      other: -1,
      isExact: true,
    };
  });
  return { ...preparation, encodings };
}

/** Brings the head of a file of an earlier format version to today's form. No other code knows that it was old. */
export function migrated(head: Head): Head {
  if (head.formatVersion === 1 && head.checkpointVersion !== undefined) return { ...head, asPublished: true };
  if (head.formatVersion !== 1 || typeof head.parameters !== 'object' || head.parameters === null) return head;
  const spec = head.spec as Head | undefined;
  const unsaid = UNSAID.get(spec?.model);
  return {
    ...head,
    spec: unsaid ? { ...spec, ...unsaid } : spec,
    preparation: migratedPreparation(head.preparation as Head | undefined),
    // Every calibrated model gave its most probable class, whatever its class weights, and none kept kernel values.
    parameters: { ...head.parameters, labelsByVote: false, kernelValues: [] },
  };
}
