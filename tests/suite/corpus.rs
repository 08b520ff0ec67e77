//! Public files. These tests need `PROSCENIUM_CORPUS` to name a folder that has `models/` and `formats/`, so they are
//! ignored unless they are asked for. `scripts/test` asks for them when it is set.

use std::path::{Path, PathBuf};

use proscenium::{
    animation::{Animator, Playback, posed_bounds},
    asset::{Environment, Projection, Transform},
    command::Background,
    embed::Orbit,
    glam::DVec3,
    import::{ImportError, ImportOptions, load_gltf},
};

use crate::support::*;

fn models() -> PathBuf {
    Path::new(&std::env::var_os("PROSCENIUM_CORPUS").expect("PROSCENIUM_CORPUS is not set")).join("models")
}

fn gltf_files(folder: &Path) -> Vec<PathBuf> {
    let is_gltf = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "gltf" || extension == "glb");
    files_under(folder).into_iter().filter(is_gltf).collect()
}

#[test]
#[ignore = "needs PROSCENIUM_CORPUS"]
fn every_file_is_drawn_but_those_that_are_meant_to_be_refused() {
    let models = models();
    let mut rig = Rig::new();
    (rig.view.environment, rig.view.background) = (Some(Environment::studio()), Background::Transparent);
    let mut options = ImportOptions::default();
    options.root = Some(models.clone());
    let (files, mut drawn) = (gltf_files(&models), 0);
    for file in &files {
        let model = match load_gltf(file, &options) {
            Err(ImportError::Unsupported { why, .. })
                if file.ends_with("Compatibility_04.gltf") || file.ends_with("Compatibility_05.gltf") =>
            {
                assert!(why.contains("requires") || why.contains("glTF 2.1"), "{why}");
                continue;
            }
            loaded => loaded.unwrap().model,
        };
        let actor = rig.world.spawn_model(&model, Transform::IDENTITY).unwrap();
        let animator = rig.world.component_mut::<Animator>(actor).unwrap();
        model.clips.iter().for_each(|clip| animator.play(Playback::looping(clip).starting_at(0.3)).unwrap());
        animator.update();
        let bounds = posed_bounds(&model, animator);
        // From the front, and from behind for what is one-sided or edge on.
        let shows = [(0.4, 1.2), (3.5, 2.0)].into_iter().any(|(theta, phi)| {
            let mut orbit = Orbit::new(bounds.center(), theta, phi, 1.0);
            orbit.fit(bounds, 0.8, 1.0);
            (rig.view.world_from_view, rig.view.projection) =
                (orbit.transform().into(), Projection::perspective(0.8, orbit.radius / 100.0));
            rig.picture().rgba.chunks(4).any(|pixel| pixel[3] > 0)
        });
        assert!(shows || bounds.is_empty(), "{} shows nothing", file.display());
        assert_eq!((rig.world.take_warnings(), rig.renderer.take_errors()), (vec![], vec![]), "{}", file.display());
        rig.world.destroy(actor);
        drawn += 1;
    }
    assert!(drawn > 0 && drawn + 2 >= files.len(), "{drawn} of {}", files.len());
}

#[test]
#[ignore = "needs PROSCENIUM_CORPUS"]
fn parts_scans_and_robots_have_their_known_bounds_and_triangles() {
    let folder = models().with_file_name("formats");
    let facts: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.join("facts.json")).unwrap()).unwrap();
    let files: Vec<_> = facts.as_object().unwrap().iter().collect();
    assert!(!files.is_empty());
    for (name, facts) in files {
        let said = succeeded(program(&folder).args(["inspect", name, "--json"]).output().unwrap());
        let report: serde_json::Value = serde_json::from_str(&said).unwrap();
        let corner = |of: &serde_json::Value| DVec3::from_array([0, 1, 2].map(|axis| of[axis].as_f64().unwrap()));
        let tolerance = corner(&facts["min"]).distance(corner(&facts["max"])) * 1e-4;
        for end in ["min", "max"] {
            assert!(corner(&report["bounds"][end]).abs_diff_eq(corner(&facts[end]), tolerance), "{name}: {said}");
        }
        assert!(facts.get("triangles").is_none_or(|count| *count == report["triangles"]), "{name}: {said}");
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs PROSCENIUM_CORPUS"]
fn well_known_models_look_the_same_in_a_window_and_move_if_they_have_clips() {
    let models = models();
    let display = crate::display::Display::start();
    for (name, moves) in [
        ("Fox", true),
        ("CesiumMan", true),
        ("KayKitKnight", true),
        ("FlightHelmet", false),
        ("SimpleInstancing", false),
        ("PunctualLights", false),
    ] {
        let file = gltf_files(&models.join(name)).remove(0);
        let run = |command, flags: &str| {
            succeeded(
                display
                    .program()
                    .arg(command)
                    .arg(&file)
                    .args(["--size", "160x120", "--quality", "fast"])
                    .args(flags.split(' '))
                    .output()
                    .unwrap(),
            );
            read_png(display.folder().join("out.png"))
        };
        let [early, late] = [1, 24].map(|frames| run("view", &format!("--frames {frames} --screenshot out.png")));
        let backdrop = early[(0, 0)];
        assert!(early.pixels().filter(|&&pixel| pixel != backdrop).count() > 400, "{name} is not in the window");
        assert_eq!(share_differing(&early, &late, 8) > 0.005, moves, "{name}");
        assert!(moves || share_differing(&late, &run("render", "-o out.png"), 16) < 0.03, "{name}");
    }
}
