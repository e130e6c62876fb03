import { InputError } from '../../base/errors.ts';

/** A known set cannot be had. The message is the reason, so that a study can skip the set and say why. */
export class UnavailableError extends InputError {}
