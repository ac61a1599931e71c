//! The method, the path, the query, headers and cookies.

use super::*;

fn parameter(place: &str, name: &str, is_required: bool, example: &str) -> Value {
    json!({"in": place, "name": name, "required": is_required, "example": example, "schema": {"type": "string"}})
}

fn one(method: &str, path: &str, parameters: &[Value]) -> Value {
    describe(json!({path: {method: {"operationId": "One", "parameters": parameters}}}))
}

#[tokio::test]
async fn a_moved_operation_takes_along_each_way_of_filling_a_parameter() {
    let old = one("put", "/pets/{id}", &[parameter("path", "id", true, "7")]);
    let names = [parameter("path", "id", true, "ann"), parameter("path", "petId", true, "7")];
    let new = one("patch", "/owners/{id}/pets/{petId}", &names);
    for format in FORMATS {
        let shop = Imported::from(&old, format).await;
        shop.edit("One", json!({"request.params[0].value": "42"})).await;
        let urls = [
            ("variable", "{{baseUrl}}/pets/{{pet}}?a=1#top", "{{baseUrl}}/owners/:id/pets/{{pet}}?a=1#top"),
            ("literal", "https://other.test/v1/pets/9/", "https://other.test/v1/owners/:id/pets/9/"),
            ("joined", "{{root}}pets/9", "{{root}}owners/:id/pets/9"),
            ("version", "{{host}}/{{version}}/pets/9", "{{host}}/{{version}}/owners/:id/pets/9"),
            ("ahead", "{{baseUrl}}/owners/bo/pets/9", "{{baseUrl}}/owners/bo/pets/9"),
        ];
        for (name, url, _) in urls {
            shop.create(name, json!({"method": if name == "ahead" { "PATCH" } else { "PUT" }, "url": url})).await;
        }
        let synced = shop.sync(&new).await;

        assert_eq!(
            (synced["changed"][0]["item_pathnames"].as_array().unwrap().len(), &synced["updated"]),
            (6, &json!(5))
        );
        let imported = shop.request("One").await;
        assert_eq!(
            (&imported["method"], &imported["url"]),
            (&json!("PATCH"), &json!("{{baseUrl}}/owners/:id/pets/:petId"))
        );
        assert_eq!(rows(&imported["params"]), "id=ann petId=42");
        for (name, _, url) in urls {
            let request = shop.request(name).await;
            assert_eq!((&request["method"], &request["url"]), (&json!("PATCH"), &json!(url)));
        }
        let after = files(&shop.workspace);
        assert_eq!((&shop.sync(&new).await["changed"], files(&shop.workspace)), (&json!([]), after));
    }
}

#[tokio::test]
async fn a_value_follows_its_parameter_between_the_path_and_the_query() {
    let in_path = one("get", "/pets/{id}", &[parameter("path", "id", true, "7")]);
    let in_query = one("get", "/pets", &[parameter("query", "id", true, "7")]);
    for format in FORMATS {
        let shop = Imported::from(&in_path, format).await;
        shop.edit("One", json!({"request.params[0].value": "42"})).await;
        for (description, url, params) in [
            (&in_query, "{{baseUrl}}/pets?id=42", "id=42"),
            (&in_path, "{{baseUrl}}/pets/:id", "id=42"),
            (&one("get", "/pet", &[]), "{{baseUrl}}/pet", "~id=42"),
        ] {
            let (synced, request) = (shop.sync(description).await, shop.request("One").await);
            assert_eq!((&request["url"], &*rows(&request["params"])), (&json!(url), params));
            shop.assert_reviews(
                &synced,
                if params == "id=42" { &[] } else { &[("no longer has the parameter `id`", "id")] },
            );
        }
    }
}

#[tokio::test]
async fn rows_follow_the_description_unless_the_user_changed_them() {
    for (place, table) in [("query", "params"), ("header", "headers")] {
        let old = [("gone", true), ("mine", true), ("later", false), ("sample", true), ("own", true), ("left", true)];
        let new =
            [("later", true), ("sample", true), ("own", true), ("left", true), ("needed", true), ("spare", false)];
        let old = one("get", "/a", &old.map(|(name, is_required)| parameter(place, name, is_required, "old")));
        let new = one("get", "/a", &new.map(|(name, is_required)| parameter(place, name, is_required, "new")));
        for format in FORMATS {
            let shop = Imported::from(&old, format).await;
            let mut own = shop.request("One").await[table].take();
            own.as_array_mut().unwrap().retain(|row| row["name"] != "left");
            for row in
                own.as_array_mut().unwrap().iter_mut().filter(|row| row["name"] == "mine" || row["name"] == "own")
            {
                row["value"] = "x".into();
            }
            shop.edit("One", json!({format!("request.{table}"): own})).await;

            let (synced, request) = (shop.sync(&new).await, shop.request("One").await);
            assert_eq!(rows(&request[table]), "later=new mine=x needed=new own=x sample=new ~spare=new");
            let query = if place == "query" { "?mine=x&sample=new&own=x&later=new&needed=new" } else { "" };
            assert_eq!(request["url"], format!("{{{{baseUrl}}}}/a{query}"));
            shop.assert_reviews(&synced, &[("`mine`, which the operation no longer takes", "mine")]);
        }
    }
}

#[tokio::test]
async fn an_input_that_is_sent_already_is_not_added_and_cookies_share_a_header() {
    let old = one("get", "/a", &[parameter("cookie", "gone", true, "1")]);
    let inputs =
        [("header", "X-Team"), ("header", "Authorization"), ("query", "page"), ("query", "q"), ("cookie", "shop")];
    let new = one("get", "/a", &inputs.map(|(place, name)| parameter(place, name, true, "a b")));
    let shop = Imported::from(&old, "bru").await;
    shop.workspace.write("c/f/folder.bru", "headers {\n  x-team: red\n}\n");
    let own = bru("GET", "{{baseUrl}}/a?page=2&flag").block("headers", "cookie: gone=1; mine=2");
    shop.workspace.write("c/f/own.bru", own.block("settings", "encodeUrl: true"));

    shop.assert_reviews(
        &shop.sync(&new).await,
        &[("the cookie `gone`, which the operation no longer takes", "gone=1")],
    );
    assert!(!rows(&shop.request("One").await["headers"]).contains("gone"));
    let request = shop.request("f/own").await;
    assert_eq!(request["url"], "{{baseUrl}}/a?page=2&flag&q=a b");
    assert_eq!((&*rows(&request["params"]), &*rows(&request["headers"])), ("q=a b", "cookie=gone=1; mine=2; shop=a b"));
}

#[tokio::test]
async fn a_spelt_out_base_path_follows_its_server_and_an_environment_does_not() {
    let old = one("get", "/pets", &[]);
    let mut new = old.clone();
    new["servers"][0]["url"] = "http://shop.test/v2".into();
    let shop = Imported::from(&old, "yml").await;
    shop.create("own", json!({"method": "GET", "url": "{{host}}/v1/pets"})).await;
    let synced = shop.sync(&new).await;
    assert_eq!((&shop.request("own").await["url"], &synced["updated"]), (&json!("{{host}}/v2/pets"), &json!(1)));
    assert!(synced["warnings"][0].as_str().unwrap().contains("http://shop.test/v2"), "{synced:#}");
    assert!(shop.workspace.read("c/environments/shop.test.yml").contains("/v1"));
}

#[tokio::test]
async fn a_value_that_equals_the_example_is_the_users_in_a_request_written_by_hand() {
    let version = |statuses: &[&str], id: &str, body: Value| {
        let status = json!({"in": "query", "name": "status", "required": true, "schema": {"enum": statuses}});
        let mut description = one("put", "/pets/{id}", &[parameter("path", "id", true, id), status]);
        description["paths"]["/pets/{id}"]["put"]["requestBody"] = content(json!({"properties": body}));
        description
    };
    let old = version(&["new", "sold"], "1", json!({"active": {"type": "boolean"}, "age": {"type": "integer"}}));
    let shop = Imported::from(&old, "yml").await;
    let own = shop.request("One").await;
    shop.create("own", own.clone()).await;

    let synced = shop
        .sync(&version(&["lost", "new", "sold"], "42", json!({"active": {"type": "boolean", "default": false}})))
        .await;
    assert_eq!((shop.request("own").await, &*rows(&shop.request("One").await["params"])), (own, "id=42 status=lost"));
    shop.assert_reviews(&synced, &[("sends `age`, which the body no longer has", "\"age\"")]);
    assert!(synced["changed"].to_string().contains("the example of the path parameter `id` changed"), "{synced}");
}
