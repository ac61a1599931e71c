// Writes what a pre-request script has changed in `pm.request` to Bruno's `req`.
import { methodsWithoutBody } from '../api.json';
import { req } from '../bruno';
import { withBrunoNames, variables } from '../variables/scopes';
import { asText, contentType } from '../values';
import { applyAuth } from './auth';
import { RAW_TYPES, RequestBody, isImpliedType } from './body';
import { type Request, headersToSend, sentHeader } from './request';

const fill = (text: string) => String(variables.replaceIn(text));

/** Gives Bruno only what has changed, so that everything else is sent as it was saved. */
export function writeChanges(before: Request, after: Request): void {
  applyAuthOfBoth(before, after);
  if (after.method !== before.method) req.setMethod(after.method);
  if (after.url.toString() !== before.url.toString()) req.setUrl(withBrunoNames(after.url.toString()));

  const body = after.body ?? new RequestBody();
  const givenType = sentHeader(after.headers, 'content-type');
  if (givenType !== undefined && !body.fitsType(givenType)) {
    after.headers.remove('content-type');
    after.headers.add({ key: 'content-type', value: body.impliedType() });
  }
  const [oldHeaders, newHeaders] = [headersToSend(before.headers), headersToSend(after.headers)];
  if (JSON.stringify(newHeaders) !== JSON.stringify(oldHeaders)) {
    const unseen = Object.entries(req.getHeaders()).filter(([key]) => !(key in oldHeaders) && sentHeader(after.headers, key) === undefined);
    req.setHeaders({ ...Object.fromEntries(unseen), ...withBrunoNames(newHeaders) });
  }
  if (JSON.stringify(body) !== JSON.stringify(before.body)) writeBody(body, givenType);
}

/** Puts the credentials into both requests. As in Postman, a bearer token beats a script's header unless it is empty. */
function applyAuthOfBoth(before: Request, after: Request): void {
  const token = before.auth?.type === 'bearer' ? asText(before.auth.parameters().get('token')) : '';
  const isChanged = JSON.stringify(after.auth) !== JSON.stringify(before.auth);
  const keepsToken = token !== '' && (sentHeader(after.headers, 'authorization') === undefined || fill(token) !== '');
  if (before.auth && token) applyAuth(before.auth, before.headers, before.url, fill);
  if (after.auth && (isChanged || keepsToken)) applyAuth(after.auth, after.headers, after.url, fill);
}

function writeBody(body: RequestBody, givenType?: string): void {
  if (body.disabled || body.isEmpty()) {
    if (givenType === undefined) req.deleteHeader('content-type');
    return req.setBody('', { raw: true });
  }
  // The request's own header may look like the one that Bruno implies, so a raw body with no language keeps its type.
  const keepsType = body.mode === 'raw' && !body.options && Object.values(RAW_TYPES).includes(contentType(req.getHeaders()));
  if (givenType === undefined && !keepsType) req.setHeader('content-type', body.impliedType());
  const fields = body.fields()?.map(({ key, value, src, type = 'text', contentType }) => (
    { name: key, value: type === 'file' ? [src].flat() : asText(value), type, contentType, enabled: true }));
  req.setBody(withBrunoNames(fields ?? (body.mode === 'graphql' ? body.graphql : body.rawText(givenType))), { raw: true });
}

/** Takes the body off a GET or its like, as Postman does after the scripts. */
export function pruneBody(): void {
  if (!methodsWithoutBody.includes(req.getMethod().toUpperCase())) return;
  if (isImpliedType('content-type', req.getHeader('content-type'))) req.deleteHeader('content-type');
  req.setBody(undefined, { raw: true });
}
