// The names of variables in Bruno, which allows fewer characters than Postman does.
import { reservedPrefix } from '../api.json';

/** The variables with this prefix belong to this module. Scripts neither see nor set them. */
export const RESERVED_PREFIX: string = reservedPrefix;

/** Returns the name that the import gives to a variable in files. It must agree with the import's own rule. */
export const importedName = (name: unknown): string => String(name).replace(/[^\p{Alphabetic}\p{N}_.-]/gu, '_');

/** Returns a name that Bruno lets a script set, which must also be ASCII. */
export const settableName = (name: unknown): string =>
  importedName(name).replace(/[^\w.-]/g, (letter) => `_u${letter.charCodeAt(0).toString(16)}`) || '_';

/**
 * Returns the name of the reserved variable that holds a note about another variable. The kinds of notes are:
 *
 * - `value`: what scripts get, where the variable holds a text for placeholders. The import writes these too.
 * - `name`: the variable's name in Postman. The import writes these too.
 * - `untyped`: the variable was unset, and so has lost its declared type.
 * - `replaced`: the value that a row of data had before a local variable replaced it.
 * - `copy`: the column of data is a copy of one whose name Bruno refuses.
 */
export const noteName = (kind: 'value' | 'name' | 'untyped' | 'replaced' | 'copy', stored: string): string =>
  `${RESERVED_PREFIX}${kind}.${stored}`;
