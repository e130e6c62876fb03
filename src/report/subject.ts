import type { Model } from '../model/model.ts';
import { counted, modelTitle } from './format.ts';
import { type Html, html } from './html.ts';
import { membersText } from './settings.ts';

/** What a page is about: a model, and the names of its file and of the rows' file. */
export interface Subject {
  model: Pick<Model, 'spec' | 'classes' | 'schema'>;
  file: string;
  data: string;
}

export const labelNameOf = ({ model }: Subject): string | undefined =>
  model.schema.find(({ role }) => role === 'label')?.name;

export function subjectLine(subject: Subject, rows: number): Html {
  const [{ spec }, label] = [subject.model, labelNameOf(subject)];
  const kind = [modelTitle(spec.model), 'kernel' in spec ? `${spec.kernel} kernel` : membersText(spec as object)]
    .filter(Boolean)
    .join(': ');
  return html`<p class="subject">The model <b>${subject.file}</b> (${kind})${label !== undefined && html`, which predicts <b>${label}</b>,`} on ${counted(rows, 'row')}.</p>`;
}
