import type { RoutineGroup } from './engine.ts';
import { capacityFor, HeapOutgrown } from './heap.ts';
import type { Work } from './job.ts';
import { PREDICTING_BYTES } from './pool.ts';
import { Workspace } from './workspace.ts';

/** Past this, models that are no longer in use would hold on to too much, so all are loaded afresh. */
const KEEP_BYTES = 2 ** 25;

const residents = new Map<RoutineGroup | undefined, { workspace: Workspace; loaded: WeakMap<object, unknown> }>();
let busy = false;

/**
 * Runs a computation at once, on the calling thread. What `load` puts in the heap stays there for the next call
 * with the same `owner`, so predicting one row does not copy a whole model.
 */
export function computeNow<Loaded, Result>(
  owner: object,
  load: (workspace: Workspace) => Loaded,
  work: (workspace: Workspace, loaded: Loaded) => Work<Result>,
  routines?: RoutineGroup,
): Result {
  if (busy) {
    // A user's kernel function has called another model.
    const inner = new Workspace(routines);
    return inner.runNow(work(inner, load(inner)));
  }
  const resident = residents.get(routines) ?? {
    workspace: new Workspace(routines, capacityFor(PREDICTING_BYTES)),
    loaded: new WeakMap(),
  };
  residents.set(routines, resident);
  const { workspace } = resident;
  busy = true;
  try {
    if (!resident.loaded.has(owner)) {
      if (workspace.heap.mark() > KEEP_BYTES) {
        workspace.heap.release();
        resident.loaded = new WeakMap();
      }
      resident.loaded.set(owner, load(workspace));
    }
    return workspace.runNow(workspace.scoped(work(workspace, resident.loaded.get(owner) as Loaded)));
  } catch (error) {
    if (!(error instanceof HeapOutgrown)) throw error;
    residents.set(routines, { workspace: new Workspace(routines), loaded: new WeakMap() });
  } finally {
    busy = false;
  }
  return computeNow(owner, load, work, routines);
}
