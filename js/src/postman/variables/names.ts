// Bruno allows fewer characters in a variable's name than Postman does.

/** Returns the name that the import gives to a variable in files. It must agree with the import's own rule. */
export const importedName = (name: unknown): string => String(name).replace(/[^\p{Alphabetic}\p{N}_.-]/gu, '_');

/** Returns a name that Bruno lets a script set, which must also be ASCII. */
export const settableName = (name: unknown): string =>
  importedName(name).replace(/[^\w.-]/g, (letter) => `_u${letter.charCodeAt(0).toString(16)}`) || '_';
