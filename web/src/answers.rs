//! What the page asks of a scene.

use js_sys::{Float32Array, JSON, Object, Reflect, Uint8ClampedArray, Uint32Array};
use proscenium::{
    command::{Outputs, Sensor},
    render::Renderer,
};
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use crate::{
    look::{Look, framing, rotation_of},
    objects::Objects,
    packet::{Camera, Request, Result},
};

pub fn to_js(value: &Value) -> JsValue {
    JSON::parse(&value.to_string()).expect("it is JSON")
}

/// It ends the frame.
pub async fn answer(request: Request, renderer: &mut Renderer, look: &Look, objects: &mut Objects) -> Result<JsValue> {
    let answer = match request {
        Request::Flush => Value::Null,
        Request::Bounds => json!(objects.bounds().map(|corners| corners.map(|corner| corner.to_array()))),
        Request::Framing(size, fov, up) => framing(objects.bounds(), size, fov, up.into()),
        Request::Render(camera, outputs) => return render(&camera, &outputs, renderer, look, objects).await,
        Request::Pick(camera, pixel, see_through) => {
            let request = renderer.writer().pick(&look.view_from(&camera, objects), pixel, see_through)?;
            let hit = renderer.wait_for_async(request).await?.and_then(|hit| {
                let part = objects.scene.part_of(hit.proxy)?;
                Some(json!({
                    "id": objects.id_of(part.object())?,
                    "node": part.node(),
                    "name": objects.scene.part_name(part).unwrap_or_default(),
                    "index": hit.instance,
                    "position": hit.precise_position.to_array(),
                }))
            });
            return Ok(to_js(&hit.into()));
        }
    };
    renderer.flush_async().await?;
    Ok(to_js(&answer))
}

async fn render(
    camera: &Camera,
    names: &[String],
    renderer: &mut Renderer,
    look: &Look,
    objects: &mut Objects,
) -> Result<JsValue> {
    let (view, mut outputs) = (look.view_from(camera, objects), Outputs::default());
    let wants = |name: &str| names.iter().any(|wanted| wanted == name);
    (outputs.color, outputs.depth, outputs.id) = (wants("color"), wants("depth"), wants("id"));
    (outputs.class_id, outputs.normal, outputs.flow) = (wants("classId"), wants("normal"), wants("flow"));
    let mut sensor = Sensor::new(camera.eye(), rotation_of(camera).rotation);
    sensor.projection = view.projection;
    let request = renderer.writer().read_cameras(&view, &[sensor], outputs)?;
    let images = renderer.wait_for_async(request).await?;

    let arrays: [(_, JsValue); _] = [
        ("color", Uint8ClampedArray::from(images.color.as_flattened()).into()),
        ("depth", Float32Array::from(&images.depth[..]).into()),
        ("id", Uint32Array::from(&images.id[..]).into()),
        ("classId", Uint32Array::from(&images.class_id[..]).into()),
        ("normal", Float32Array::from(bytemuck::cast_slice(&images.normal)).into()),
        ("flow", Float32Array::from(bytemuck::cast_slice(&images.flow)).into()),
    ];
    let frames = Object::new();
    for (name, array) in arrays.iter().filter(|(name, _)| wants(name)) {
        Reflect::set(&frames, &(*name).into(), array).expect("it is an object");
    }
    Ok(frames.into())
}
