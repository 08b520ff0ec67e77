use std::path::Path;

use anyhow::Result;
use proscenium::animation::{Animator, posed_bounds};
use proscenium::glam::{DVec3, Vec3};
use serde_json::json;

use crate::{args::FolderArgs, loaded, output};

pub fn print(file: &Path, folders: &FolderArgs, as_json: bool) -> Result<()> {
    let import = loaded::import(file, folders, false)?;
    let (model, contents) = (&import.model, import.contents);
    let bounds = posed_bounds(model, &Animator::new(&model.skeleton));
    // In the file's own coordinates, which need more digits only if the model was moved.
    let [min, max] = [bounds.min, bounds.max].map(|corner| {
        let corner = if bounds.is_empty() { Vec3::ZERO } else { corner };
        let placed = (import.origin + corner.as_dvec3()).to_array();
        let text =
            if import.origin == DVec3::ZERO { format!("{:?}", corner.to_array()) } else { format!("{placed:.4?}") };
        (placed, text)
    });
    let counts = [
        ("scenes", model.scenes.len()),
        ("nodes", model.skeleton.nodes().len()),
        ("meshes", contents.meshes),
        ("triangles", contents.triangles),
        ("points", contents.points),
        ("materials", contents.materials),
        ("textures", contents.textures),
        ("skins", contents.skins),
        ("animations", model.clips.len()),
        ("lights", contents.lights),
        ("cameras", model.cameras.len()),
    ];
    let joints = model.robot.iter().flat_map(|robot| robot.joints());
    if as_json {
        let clips: Vec<_> =
            model.clips.iter().map(|clip| json!({ "name": clip.name(), "seconds": clip.duration() })).collect();
        let mut report: serde_json::Value = counts.into_iter().collect();
        report["bounds"] = json!({ "min": min.0, "max": max.0 });
        report["up"] = model.up.to_array().into();
        report["joints"] = joints.map(|joint| joint.name.clone()).collect();
        report["variants"] = model.variants.clone().into();
        report["clips"] = clips.into();
        report["extensions"] = import.extensions.into();
        report["metadata"] = import.metadata.into_iter().collect();
        report["warnings"] = import.warnings.into();
        return output::result(report);
    }
    let mut lines = Vec::from(counts.map(|(name, count)| (name, count.to_string())));
    lines.push(("bounds", format!("{} to {}", min.1, max.1)));
    lines.extend(
        model
            .clips
            .iter()
            .enumerate()
            .map(|(index, clip)| ("clip", format!("{index}: {:?}, {:.2} s", clip.name(), clip.duration()))),
    );
    lines.extend(joints.map(|joint| {
        let ([least, most], unit) = (joint.limits, if joint.is_prismatic { "m" } else { "rad" });
        ("joint", format!("{:?}, {least} to {most} {unit}", joint.name))
    }));
    lines.extend(model.variants.iter().map(|name| ("variant", format!("{name:?}"))));
    lines.extend(import.extensions.iter().map(|name| ("extension", name.clone())));
    lines.extend(import.metadata.iter().map(|(key, value)| ("metadata", format!("{key}: {value}"))));
    import.warnings.iter().for_each(|warning| output::note(format_args!("warning: {}: {warning}", file.display())));
    lines.iter().try_for_each(|(name, value)| output::result(format_args!("{name:<11} {}", output::printable(value))))
}
