//! New and removed operations, the kept description, and a sync that fails.

use super::*;

#[tokio::test]
async fn a_removed_operation_is_listed_until_its_requests_are_deleted() {
    for format in FORMATS {
        let shop = Imported::from(&gets(&["/pets/{id}", "/pets/mine", "/toys"]), format).await;
        shop.create("own", json!({"method": "GET", "url": "{{baseUrl}}/health"})).await;
        std::fs::remove_file(shop.workspace.path(&format!("c/{}", shop.file("pets/toys")))).unwrap();
        let new = gets(&["/pets/{id}", "/toys"]);
        let mut removed = json!([{"operation": "GET /pets/mine", "item_pathnames": [shop.file("pets/mine")]}]);

        let synced = shop.sync(&new).await;
        assert_eq!((&synced["removed"], &synced["added"]), (&removed, &json!([])));
        let mut before = files(&shop.workspace);
        assert_eq!((&shop.sync(&new).await["removed"], &files(&shop.workspace)), (&removed, &before));

        removed[0]["deleted"] = true.into();
        assert_eq!(sync(&shop.daemon, &new, json!({"delete_removed": true})).await.unwrap()["removed"], removed);
        before.remove(&format!("c/{}", shop.file("pets/mine")));
        assert!(files(&shop.workspace).keys().eq(before.keys()));
        assert_eq!(shop.sync(&new).await["removed"], json!([]));
    }
}

#[tokio::test]
async fn a_new_operation_becomes_the_file_that_an_import_would_write() {
    let (old, mut new) = (gets(&["/pets/{id}"]), gets(&["/pets/{id}", "/toys", "/pets/mine"]));
    new["paths"]["/owners"] =
        json!({"post": {"summary": "Add", "tags": ["resources"], "requestBody": content(json!({"example": [1]}))}});
    new["paths"]["/ping"] = json!({"get": {"summary": "Ping"}});
    for format in FORMATS {
        let (shop, fresh) = (Imported::from(&old, format).await, Imported::from(&new, format).await);
        let added = shop.sync(&new).await["added"].take();
        let expected = [
            ("GET /toys", "pets/toys"),
            ("GET /pets/mine", "pets/mine"),
            ("POST /owners", "_resources/Add"),
            ("GET /ping", "Ping"),
        ];
        assert_eq!(
            added,
            Value::from_iter(
                expected.map(|(operation, name)| json!({"operation": operation, "item_pathname": shop.file(name)}))
            )
        );
        assert_eq!(files(&shop.workspace), files(&fresh.workspace));
    }
}

#[tokio::test]
async fn a_collection_made_by_hand_only_gains() {
    let own = bru("GET", "{{host}}/v1/pets/7?mine=1");
    let workspace =
        Workspace::new().bru_collection("c").file("c/one.bru", own).file("c/up.bru", bru("GET", "{{host}}/health"));
    let daemon = Daemon::start(&workspace).await;
    let mut description = gets(&["/pets/{id}", "/toys"]);
    let query =
        |name: &str, is_required: bool| json!({"in": "query", "name": name, "required": is_required, "example": 1});
    description["paths"]["/pets/{id}"]["parameters"] = json!([query("shop", true), query("spare", false)]);

    let synced = sync(&daemon, &description, json!({"delete_removed": true})).await.unwrap();
    assert_eq!(synced["removed"], json!([{"operation": "GET /health", "item_pathnames": ["up.bru"]}]));
    assert_eq!(
        synced["changed"][0]["changes"][0]["message"],
        "the query parameter `shop` is required, and was missing"
    );
    assert!(
        workspace.read("c/one.bru").contains("url: {{host}}/v1/pets/7?mine=1&shop=1\n")
            && !workspace.read("c/one.bru").contains("spare")
    );
    assert!(workspace.read("c/pets/toys.bru").contains("url: {{host}}/v1/toys\n"));
    assert!(workspace.has(KEPT) && workspace.read("c/bruno.json").contains("resources"));
    let after = files(&workspace);
    sync(&daemon, &description, json!({"delete_removed": true})).await.unwrap();
    assert!(files(&workspace) == after && workspace.has("c/up.bru"));
}

#[tokio::test]
async fn each_of_two_descriptions_keeps_to_its_own_requests() {
    let shop = Imported::from(&gets(&["/health", "/toys"]), "yml").await;
    let second = |paths| {
        let mut description = gets(paths);
        description["info"]["title"] = "Bank".into();
        description
    };
    let arguments = json!({"collection_path": "c", "source": second(&["/health", "/loans"]).to_string()});
    let path = shop.daemon.call("bruno_import", arguments).await["openapi_path"].take();
    let new = second(&["/loans", "/cards"]);

    let error = sync(&shop.daemon, &new, json!({})).await.unwrap_err();
    assert!(
        error.to_string().contains("resources/spec/Bank.json") && error.to_string().contains("openapi_path"),
        "{error}"
    );
    let synced = sync(&shop.daemon, &new, json!({"openapi_path": path, "delete_removed": true})).await.unwrap();
    assert_eq!(synced["removed"][0]["item_pathnames"], json!(["Bank/pets/health.yml"]));
    assert_eq!(synced["added"][0]["item_pathname"], "Bank/pets/cards.yml");
    assert_eq!(shop.request("Bank/pets/cards").await["auth"]["mode"], "none");
    assert!(shop.workspace.has("c/pets/health.yml"));
}

#[tokio::test]
async fn a_sync_that_fails_names_the_cause_and_changes_nothing() {
    let shop = Imported::from(&gets(&["/pets", "/toys"]), "bru").await;
    let fails = async |description: Value, cause: &str| {
        let before = files(&shop.workspace);
        let error = sync(&shop.daemon, &description, json!({"delete_removed": true})).await.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(files(&shop.workspace), before);
    };
    fails(json!({"name": "other"}), "not an OpenAPI description").await;
    fails(gets(&[]), "has no operation").await;
    let mut broken = gets(&["/pets", "/new"]);
    broken["paths"]["/toys"] = json!({"$ref": "#/nowhere"});
    fails(broken, "`#/nowhere` at `#/paths/~1toys` leads to nothing").await;
    shop.workspace.write("c/merged.bru", "<<<<<<< ours\n");
    fails(gets(&["/new"]), "c/merged.bru").await;
    shop.workspace.write(KEPT, "{\"openapi\": ");
    fails(gets(&["/new"]), KEPT).await;
}

#[tokio::test]
async fn a_folder_that_is_imported_again_gets_the_name_of_its_new_description() {
    let shop = Imported::from(&gets(&["/toys"]), "yml").await;
    let arguments = json!({"collection_path": "c", "source": gets(&["/loans"]).to_string()});
    shop.daemon.call("bruno_import", arguments.clone()).await;
    std::fs::remove_dir_all(shop.workspace.path("c/Shop")).unwrap();
    let again = shop.daemon.call("bruno_import", arguments).await;
    assert_eq!([&again["folder_path"], &again["openapi_path"]], ["Shop 2", "resources/spec/Shop 2.json"]);
}

#[tokio::test]
async fn a_sync_with_the_kept_description_itself_says_so() {
    let shop = Imported::from(&gets(&["/toys"]), "yml").await;
    let synced = shop.daemon.call("bruno_sync_openapi", json!({"collection_path": "c", "source_path": KEPT})).await;
    assert!(synced["warnings"].to_string().contains("compared with itself"), "{synced}");
}

#[tokio::test]
async fn a_new_request_gets_the_described_auth_or_a_warning() {
    let secured = |paths, scheme: Value| {
        let mut description = gets(paths);
        description["components"] = json!({"securitySchemes": {"login": scheme}});
        description["security"] = json!([{"login": []}]);
        description
    };
    let new = secured(&["/toys", "/cats"], json!({"type": "http", "scheme": "bearer"}));

    let workspace = Workspace::new().bru_collection("c");
    sync(&Daemon::start(&workspace).await, &new, json!({})).await.unwrap();
    assert!(workspace.read("c/pets/cats.bru").contains("token: {{login}}"));

    let shop =
        Imported::from(&secured(&["/toys"], json!({"type": "apiKey", "in": "header", "name": "X-Key"})), "yml").await;
    let warnings = shop.sync(&new).await["warnings"].to_string();
    assert!(warnings.contains("inherits another auth than the description asks for (`cats`)"), "{warnings}");
    assert_eq!(shop.request("pets/cats").await["auth"]["mode"], "inherit");
}

#[tokio::test]
async fn only_a_broken_reference_that_hides_a_known_part_stops_a_sync() {
    let version = |path: &str, schema: Value| {
        let operation = json!({"operationId": "get", "responses": {"200": content(schema)}});
        describe(json!({path: {"get": operation}, "/old": {"get": {"responses": {"200": {"$ref": "#/gone/Pet"}}}}}))
    };
    let shop = Imported::from(&version("/a", json!({"type": "object"})), "yml").await;
    let error = sync(&shop.daemon, &version("/b", json!({"$ref": "#/schemas/Pet"})), json!({})).await.unwrap_err();
    assert!(error.to_string().contains("`#/schemas/Pet`"), "{error}");

    let mut new = version("/a", json!({"type": "object"}));
    new["info"]["description"] = json!({"$ref": "./intro.md"});
    new["paths"]["/a"]["get"]["x-codeSamples"] = json!([{"source": {"$ref": "./get.sh"}}]);
    new["paths"]["/new"] =
        json!({"get": {"responses": {"200": content(json!({"$ref": "https://shop.invalid/a.json"}))}}});
    let synced = shop.sync(&new).await;
    assert!(
        synced["added"][0]["operation"] == "GET /new" && synced["warnings"].to_string().contains("it is a URL"),
        "{synced}"
    );
}

#[tokio::test]
async fn an_operation_of_fastapi_is_followed_though_its_id_changes() {
    let version = |path: &str, id: &str| describe(json!({path: {"get": {"summary": "Get", "operationId": id}}}));
    let shop = Imported::from(&version("/pets/{id}", "get_pet_pets__id__get"), "yml").await;
    let synced = shop.sync(&version("/v2/pets/{id}", "get_pet_v2_pets__id__get")).await;
    assert_eq!((&synced["added"], &synced["removed"]), (&json!([]), &json!([])));
    assert_eq!(shop.request("Get").await["url"], "{{baseUrl}}/v2/pets/:id");
}
