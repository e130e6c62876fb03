type Head = Record<string, unknown>;

/** Brings the head of a file of an earlier format version to today's form. No other code knows that it was old. */
export function migrated(head: Head): Head {
  if (head.formatVersion !== 1 || typeof head.parameters !== 'object' || head.parameters === null) return head;
  // Every calibrated model gave its most probable class, whatever its class weights, and none kept kernel values.
  return { ...head, parameters: { ...head.parameters, labelsByVote: false, kernelValues: [] } };
}
