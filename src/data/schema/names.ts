// What a column's name suggests.

/** The names that mark a label column, best first. */
export const LABEL_NAMES = ['label', 'class', 'target', 'y'];

export const BARE_ID =
  /^(?:_?id|uuid|guid|row[ _.]?(?:id|number|num|no\.?|names?)|Unnamed: 0|#|(?:s|sl|sr|serial)[ _.]*no\.?)$/i;
const COMPOUND_ID = /[ _.-](?:id|Id|ID)$|[a-z](?:Id|ID)$|^(?:id|Id|ID)[ _.-]/;

export const hasIdName = (name: string): boolean => BARE_ID.test(name) || COMPOUND_ID.test(name);

/** `isChurned` and `is_churned` both give "is churned". */
export const wordsOf = (name: string): string =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .match(/\p{L}+/gu)
    ?.join(' ') ?? '';

const endingIn = (pattern: string): ((name: string) => boolean) => {
  const ending = new RegExp(`(?:^| )(?:${pattern})$`);
  return (name) => ending.test(wordsOf(name));
};

const PERSON =
  'patient|customer|client|employee|user|person|student|member|subject|participant|applicant|contact|driver|owner|host';

export const hasBirthName = (name: string): boolean => /birth|\b(?:dob|born)\b/.test(wordsOf(name));
/** Of a count that tells when, and not how long. */
export const hasTimeName = (name: string): boolean =>
  /^(?:(?:fiscal|calendar|iso|trading|unix) )?(?:t|time|timestamp|date|hour|day|week|month|quarter|year|period|(?:time ?)?step)(?: ?(?:index|idx|number|num|no|nr))?$/.test(
    wordsOf(name),
  );

export const hasCodeName = endingIn('zip|(?:zip|post|postal|pin) ?code|plz|fips|sku|code|\\S+ id');
export const hasPersonName = endingIn(`(?:${PERSON}|first|last|full|given|middle|maiden|sur|fore|nick) ?name`);
export const hasPersonIdName = endingIn(`(?:${PERSON}) ?id`);
/** Of a number that belongs to one person. */
export const hasPersonalNumberName = endingIn(
  '(?:ssn|mrn|nin|iban|passport|(?:tele|cell|mobile)?phone|tel|mobile|fax|social security|credit card)(?: ?(?:number|num|no|nr))?|(?:account|card|licen[cs]e|insurance|policy) ?(?:number|num|no|nr)',
);
