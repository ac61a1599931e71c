const readResponseText = () => (typeof res.getBody() === "string" ? res.getBody() : JSON.stringify(res.getBody()));

const lookUpVariable = (name) =>
  (bru.hasVar(name) ? bru.getVar(name) : undefined) ?? bru.runner.iterationData?.get(name) ?? bru.getEnvVar(name) ??
  bru.getRequestVar(name) ?? bru.getFolderVar(name) ?? bru.getCollectionVar(name) ?? bru.getGlobalEnvVar(name);

const postmanCookieJar = (jar = bru.cookies.jar()) => ({
  get: (url, name, done) => jar.getCookie(url, name, (error, cookie) => done(error, cookie?.value)),
  getAll: (...given) => jar.getCookies(...given),
  set: (...given) => jar.setCookie(...given),
  unset: (...given) => jar.deleteCookie(...given),
  clear: (...given) => jar.deleteCookies(...given),
});

const postmanQuery = {
  parse: (text = "") => text.split("&").filter(Boolean).map((pair) => pair.split(/=(.*)/)).map(([key, value = null]) => ({ key, value })),
  save: (rows) => {
    const pairs = rows.map(({ key, value }) => ((value ?? null) === null ? key : `${key}=${String(value).replace(/[&#]/g, encodeURIComponent)}`));
    req.setUrl([req.getUrl().split("?")[0], pairs.join("&")].filter(Boolean).join("?"));
  },
  all: () => postmanQuery.parse(req.getUrl().split(/\?(.*)/)[1]),
  toObject: () => Object.fromEntries(postmanQuery.all().map(({ key, value }) => [key, value])),
  get: (key) => postmanQuery.toObject()[key],
  has: (key, value) => postmanQuery.all().some((row) => row.key === key && (value === undefined || row.value === value)),
  add: (given) => {
    const rows = [given].flat().flatMap((row) => (typeof row === "string" ? postmanQuery.parse(row) : row));
    postmanQuery.save([...postmanQuery.all(), ...rows.filter((row) => !row.disabled)]);
  },
  upsert: (given) =>
    postmanQuery.has(given.key) ? postmanQuery.save(postmanQuery.all().map((row) => (row.key === given.key ? given : row))) : postmanQuery.add(given),
  remove: (given) => {
    const isMeant = typeof given === "function" ? given : (row) => [given].flat().some((each) => (each.key ?? each) === row.key);
    postmanQuery.save(postmanQuery.all().filter((row) => !isMeant(row)));
  },
};

const untilDone = (body) => () =>
  new Promise((resolve, reject) => Promise.resolve(body((error) => (error ? reject(error) : resolve()))).catch(reject));

const pendingRequests = [];

const sendPostmanRequest = (request, callback) => {
  const { url, method = "GET", header, headers = header, body = {}, auth } = typeof request === "string" ? { url: request } : request;
  const pairs = (rows = []) =>
    typeof rows === "string" ? pairs(rows.split("\n"))
    : !Array.isArray(rows) ? Object.entries(rows)
    : rows.filter((row) => row && !row.disabled).map((row) => (row.key ? [row.key, row.value] : row.split(/: *(.*)/, 2)));
  const config = { url: url.raw ?? String(url), method, headers: Object.fromEntries(pairs(headers)), data: body.raw };
  const { username = "", password = "", token } = Object.fromEntries(pairs(auth?.[auth.type]));
  if (auth?.type === "basic") config.headers.Authorization = `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  else if (auth?.type === "bearer") config.headers.Authorization = `Bearer ${token}`;
  else if (auth?.type && auth.type !== "noauth") throw new Error(`a script's request cannot use ${auth.type} auth`);
  let type = body.options?.raw?.language === "json" || typeof body.raw === "object" ? "application/json" : "text/plain";
  if (body.mode === "urlencoded") {
    type = "application/x-www-form-urlencoded";
    const fields = typeof body.urlencoded === "string" ? undefined : pairs(body.urlencoded);
    config.data = fields?.map((pair) => pair.map(encodeURIComponent).join("=")).join("&") ?? body.urlencoded;
  } else if (body.mode === "formdata") {
    type = "multipart/form-data; boundary=form-boundary";
    const part = ([name, value]) => `--form-boundary\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
    config.data = `${pairs(body.formdata).map(part).join("")}--form-boundary--\r\n`;
  } else if (body.mode === "graphql") {
    [type, config.data] = ["application/json", body.graphql];
  }
  if (config.data && !Object.keys(config.headers).some((name) => /^content-type$/i.test(name))) config.headers["Content-Type"] = type;
  const sent = (async () => {
    let answer;
    try {
      answer = await bru.sendRequest(config);
    } catch (error) {
      if (!error?.status) throw error;
      answer = error.response ?? error;
    }
    const { status, statusText, headers: found = {}, data = "" } = answer;
    const get = (name) => found[name.toLowerCase()];
    const text = () => (typeof data === "string" ? data : JSON.stringify(data));
    return { code: status, status: statusText, headers: { get, has: (name) => get(name) !== undefined }, text, json: () => JSON.parse(text()) };
  })();
  pendingRequests.push(sent.then((response) => callback?.(null, response), (error) => callback?.(error)));
  return sent;
};
