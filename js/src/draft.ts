// The request that scripts read and change, behind `req` and `bru.grpc.request`.
import { ask, tell } from './host';
import { binaryBody } from './http';
import { job } from './job';
import { type HeaderStore, type Item, itemsOf } from './lists';
import type { Draft, Entry } from './protocol';
import { once, requestHeaders, sameName, toPairs, unsentNames } from './values';

export type Request = Omit<Draft, 'headers'> & { headers: Record<string, unknown>; disabledHeaders: Entry[] };

let changed = false;

export const request = once((): Request => {
  const draft = job.request ?? ask('request', null);
  const enabled = draft.headers.filter((header) => header.enabled);
  return {
    ...draft,
    headers: requestHeaders(enabled),
    disabledHeaders: draft.headers.filter((header) => !header.enabled),
  };
});

/** Returns the request, and marks it to be sent to the daemon when the phase ends. */
export function requestToChange(): Request {
  changed = true;
  return request();
}

export const parsesResponseJson = (): boolean => (changed ? request() : job).parseResponseJson;

export function headerItems(): Item[] {
  const { headers, disabledHeaders } = request();
  return [...disabledHeaders.map(({ name, value }) => ({ key: name, value, disabled: true })), ...itemsOf(headers)];
}

export const headerStore: HeaderStore = {
  set(key, value) {
    const draft = requestToChange();
    draft.headers[key] = value;
    draft.omittedHeaders = draft.omittedHeaders.filter((name) => !sameName(name, key));
  },
  remove({ key, disabled }) {
    const draft = requestToChange();
    if (disabled) draft.disabledHeaders = draft.disabledHeaders.filter(({ name }) => name !== key);
    else {
      delete draft.headers[key];
      draft.omittedHeaders.push(String(key));
    }
  },
};

export function reportRequest(): void {
  if (!changed) return;
  const { headers, disabledHeaders, body = null, ...rest } = request();
  const binary = binaryBody(body);
  let pairs = toPairs(headers);
  if (binary?.type) pairs = [...pairs.filter(([name]) => !sameName(name, 'content-type')), ['content-type', binary.type]];
  const enabled = pairs.map(([name, value]) => ({ name, value, enabled: true, annotations: [] }));
  tell('request', {
    ...rest,
    headers: [...enabled, ...disabledHeaders],
    omittedHeaders: [...rest.omittedHeaders, ...unsentNames(headers)],
    body: binary ? Buffer.from(binary.base64, 'base64') : body,
  });
}
