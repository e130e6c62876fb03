export interface ExportedModel {
  /** The model file. */
  bytes: Uint8Array;
  /** What a LIBSVM or LIBLINEAR file cannot hold: the scaling, for `svm-scale -r`, and what its labels stand for. */
  beside: { range?: Uint8Array; labels?: Uint8Array };
  /** What the other program's user needs to know. */
  notices: string[];
}
