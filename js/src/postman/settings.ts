// What the import found out about the collection. It appends a call of `configure` to the bundle.

export interface Settings {
  /** The collection became a folder of another one, so its variables are that folder's. */
  isFolder: boolean;
  /** Postman converts a value to the type with which a collection variable was declared. */
  variableTypes: Record<string, 'string' | 'number' | 'boolean'>;
  /** Maps what scripts give to `setNextRequest` to a request's name in Bruno, or to null if it names no request. */
  nextRequests: Record<string, string | null>;
  /** These are the names of all the requests. They are given only if a script computes a name for `setNextRequest`. */
  requestNames?: string[];
}

export const settings: Settings = { isFolder: false, variableTypes: {}, nextRequests: {} };

export function configure(given: Partial<Settings>): void {
  Object.assign(settings, given);
}
