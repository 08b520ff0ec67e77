//! `KHR_xmp_json_ld`: what a file says about itself.

use serde_json::Value;

use super::json;

/// The properties of the asset's packet, each as one line of text.
pub(super) fn of_asset(json: &json::Root) -> Vec<(String, String)> {
    let packet = json.asset.extensions.xmp.packet.and_then(|index| json.extensions.xmp.packets.get(index));
    let properties = packet.and_then(Value::as_object).into_iter().flatten();
    properties.filter(|(key, _)| !key.starts_with('@')).map(|(key, value)| (key.clone(), text_of(value))).collect()
}

/// Lists and alternatives in several languages are joined with commas.
fn text_of(value: &Value) -> String {
    let is_content = |key: &str| !["@type", "@language", "@context"].contains(&key);
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| is_content(key))
            .map(|(_, field)| text_of(field))
            .collect::<Vec<_>>()
            .join(", "),
        other => other.to_string(),
    }
}
