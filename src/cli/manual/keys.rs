//! The man page of the configuration, made from its schema.

use roff::{Roff, bold, italic, roman};
use serde_json::Value;

const DESCRIPTION: &str = "No configuration is needed. Settings come from .git-fix.yaml at the repository's root, which is \
    over git-fix/config.yaml in the user's XDG config folder, and under fix/config.yaml in the common git dir. Flags are over \
    all three. Sections merge key by key, protected paths add up, and any other value replaces. An unknown key is an error. \
    A dot below stands for nesting, and [] for each entry of a list.";

fn words(value: &Value) -> String {
    value["description"].as_str().unwrap_or_default().replace('\n', " ")
}

/// The schema and all that it refers to.
fn forms<'a>(schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let named = schema["$ref"].as_str().and_then(|name| root.pointer(name.trim_start_matches('#')));
    let listed =
        ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    [schema]
        .into_iter()
        .chain(named.into_iter().chain(listed).flat_map(|inner| forms(inner, root)))
        .collect()
}

/// Every key under `schema`, whose own name is `path`.
fn describe(page: &mut Roff, path: &str, schema: &Value, root: &Value) {
    for form in forms(schema, root) {
        if let Some(value) = form["const"].as_str() {
            page.control("br", []).text([italic(value), roman(format!(": {}", words(form)))]);
        }
        for (key, inner) in form["properties"].as_object().into_iter().flatten() {
            let name = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            page.control("TP", []).text([bold(&name)]).text([roman(words(inner))]);
            describe(page, &name, inner, root);
        }
        for (step, key) in [("[]", "items"), (".NAME", "additionalProperties")] {
            if form[key].is_object() {
                describe(page, &format!("{path}{step}"), &form[key], root);
            }
        }
    }
}

pub(super) fn page() -> String {
    let schema: Value = serde_json::from_str(&crate::config::schema()).unwrap_or_default();
    let mut page = super::pages::title("git-fix-config", "5");
    page.control("SH", ["NAME"]).text([roman("git-fix-config - The configuration of git fix")]);
    page.control("SH", ["DESCRIPTION"]).text([roman(DESCRIPTION)]).control("SH", ["KEYS"]);
    describe(&mut page, "", &schema, &schema);
    page.control("SH", ["SEE ALSO"]).text([
        bold("git-fix"),
        roman("(1), "),
        bold("git-fix-init"),
        roman("(1)"),
    ]);
    page.render()
}
