//! Scripts and assertions that read what a response has lost.

use super::*;

fn version(is_new: bool) -> Value {
    let mut pet = json!({"properties": {"name": {"type": "string"}}});
    if !is_new {
        pet["properties"]["nick"] = json!({"properties": {"short": {"type": "string"}}});
    }
    let owner = json!({"properties": {"nick": {"type": "string"}}});
    let body = json!({"allOf": [pet, {"properties": {"owner": owner, "pets": {"type": "array", "items": pet}, "byId": {"additionalProperties": pet}}}]});
    let status = if is_new { "201" } else { "200" };
    describe(json!({"/pet": {"get": {"summary": "Get", "tags": ["pets"], "responses": {status: content(body)}}}}))
}

#[tokio::test]
async fn each_way_of_reading_a_lost_property_is_listed_on_its_line() {
    let reads = [
        ("nick", "res.body.nick.short;"),
        ("nick", "res.getBody()?.['nick'];"),
        ("nick", "const data = res.body; bru.setVar('n', data.nick);"),
        ("nick", "const { name, nick } = data;"),
        ("nick", "expect(data).to.have.property('nick');"),
        ("nick", "data.hasOwnProperty('nick');"),
        ("nick", "(({ pm }) => pm.response.json().nick);"),
        ("nick", "expect(data).to.be.an('object').that.includes({ nick: 1 });"),
        ("pets[].nick", "expect(data).to.deep.equal({ pets: [{ name: 1, nick: 2 }] });"),
        ("nick", "expect(data).to.have.all.keys(['name', 'nick']);"),
        ("nick", "'nick' in data;"),
        ("nick", "(data.name ? data : {}).nick;"),
        ("nick", "({ ...data }).nick;"),
        ("nick", "JSON.parse(responseBody).nick;"),
        ("byId.abc.nick", "data.byId.abc.nick;"),
        ("pets.nick", "res('pets[0].nick');"),
        ("pets[].nick", "data.pets.forEach((pet) => pet.nick);"),
        ("pets[].nick", "for (const each of data.pets) each.nick;"),
        ("pets[].nick", "data.pets.find((pet) => pet.name).nick;"),
    ];
    let harmless = "res.body.owner.nick; // res.body.nick\nconsole.log('res.body.nick', req.body.nick);\n\
        expect(data).to.not.have.property('nick');\n[1].map((data) => data.nick);";
    let script = format!("{}\n{harmless}", reads.map(|(_, line)| line).join("\n"));
    for format in FORMATS {
        let shop = Imported::from(&version(false), format).await;
        shop.edit(
            "pets/Get",
            json!({
                "request.tests": script,
                "request.assertions[1]": {"name": "res.body.pets[1].nick", "value": "isDefined"},
                "request.vars.res": [{"name": "kept", "value": "res.data.nick"}],
            }),
        )
        .await;
        let set = json!({"request.script.res": "// Shared.\nlog(res.body.nick);"});
        shop.daemon
            .call("bruno_update_folder", json!({"collection_path": "c", "folder_path": "pets", "set": set}))
            .await;
        let before = shop.request("pets/Get").await;

        // The new parameter moves the lines down.
        let mut new = version(true);
        new["paths"]["/pet"]["get"]["parameters"] = json!([{"in": "header", "name": "X-New", "required": true}]);
        let synced = shop.sync(&new).await;
        let messages = reads.map(|(path, _)| format!("reads `{path}`, which the response no longer has"));
        let mut expected =
            Vec::from_iter(messages.iter().zip(reads).map(|(message, (_, line))| (message.as_str(), line)));
        expected.extend([
            ("reads `pets[].nick`", "res.body.pets[1].nick"),
            ("reads `nick`", "res.data.nick"),
            ("reads `nick`", "log(res.body.nick)"),
            ("expects the status 200", "res.status"),
        ]);
        shop.assert_reviews(&synced, &expected);
        let after = shop.request("pets/Get").await;
        assert!(["tests", "assertions", "vars", "auth"].iter().all(|key| before[key] == after[key]), "{after:#}");
    }
}

#[tokio::test]
async fn a_body_that_is_handed_to_a_function_may_be_read_there() {
    let script = "function check(pet) {\n  return pet.nick;\n}\ncheck(res.body);\n_.get(res.body, 'pets[0].nick');\n\
        _.get(res.body, 'owner.nick');\nreq.body.nick;";
    let shop = Imported::from(&version(false), "yml").await;
    shop.edit("pets/Get", json!({"request.tests": script, "request.assertions": []})).await;
    let expected = [("may read `nick`", "return pet.nick"), ("may read `pets.nick`", "pets[0].nick")];
    shop.assert_reviews(&shop.sync(&version(true)).await, &expected);
}
