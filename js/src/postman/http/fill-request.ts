// Fills the placeholders that Postman fills and Bruno does not.
import { req } from '../bruno';
import { withBrunoNames, variables } from '../variables/scopes';
import { isObject } from '../values';

/** Finds a placeholder that completes the name of another, as `{{env}}` does in `{{url_{{env}}}}`. */
const INNER = /(\{\{[^{}"\n]*)(\{\{[^{}]*\}\})(?=[^{}"\n]*(?:\{\{|\}\}))/g;

const MAX_DEPTH = 4;

const fill = (text: string) => String(variables.replaceIn(text));

/** Leaves only placeholders that Bruno can fill. */
function simplified(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(simplified);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, simplified(field)]));
  if (typeof value !== 'string') return value;
  let text = value;
  for (let depth = 0; depth < MAX_DEPTH; depth++) text = text.replace(INNER, (_, start: string, inner: string) => start + fill(inner));
  return withBrunoNames(text);
}

export function fillPlaceholders(): void {
  req.setUrl(simplified(req.getUrl()));
  req.setHeaders(simplified(req.getHeaders()) as Record<string, unknown>);
  const body = simplified(req.getBody({ raw: true }));
  if (!body) return;
  const withName = (field: unknown) => (isObject(field) && typeof field.name === 'string' ? { ...field, name: fill(field.name) } : field);
  req.setBody(Array.isArray(body) ? body.map(withName) : body, { raw: true });
}
