const tests = new Proxy({}, { set: (all, name, passed) => (test(name, () => expect(passed).to.be.ok), Reflect.set(all, name, passed)) });

const environment = bru.getAllEnvVars();

const globals = bru.getAllGlobalEnvVars();

const data = bru.runner.iterationData?.get() ?? {};

const request = { name: req.getName(), method: req.getMethod(), url: req.getUrl(), headers: req.getHeaders(), data: req.getBody({ raw: true }) };

const CryptoJS = require("crypto-js");

const tv4 = require("tv4");

const _ = require("lodash");

const cheerio = require("cheerio");

const xml2Json = (xml, parsed) => (require("xml2js").parseString(xml, { explicitArray: false, trim: true }, (error, value) => (parsed = value)), parsed);

let responseBody = readResponseText();

let responseCode = { code: res.getStatus(), name: res.getStatusText() };

let responseHeaders = new Proxy(res.getHeaders(), { get: (all, name) => all[name] ?? res.getHeader(String(name)) });

let responseTime = res.getResponseTime();
