/** Control characters but the tab and the line feed, and the marks that reverse the direction of the text after them. */
const STEERING = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out what would steer a terminal or an editor, as JSON does: so JSON keeps its meaning through it. */
export const printable = (text: string): string =>
  text.replace(STEERING, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
