//! What a browser needs of the library, as far as it can be tested outside one: files from memory, decoders from
//! elsewhere, and the async forms.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use proscenium::{
    asset::{BuiltInDecoders, Decoders, Shader, ShaderInstance},
    import::{FileSource, ImportOptions, load_gltf_bytes, load_model},
    render::{Backend, Renderer},
};

use crate::{
    compressed::{textured_by, uastc},
    gltf_file::{File, encode},
    import::picture_of,
    support::*,
};

#[derive(Debug, Default)]
struct Archive {
    files: BTreeMap<PathBuf, Arc<[u8]>>,
    missed: Mutex<BTreeSet<PathBuf>>,
}

impl FileSource for Archive {
    fn read(&self, path: &Path) -> Option<Arc<[u8]>> {
        let found = self.files.get(path).cloned();
        self.missed.lock().unwrap().extend(found.is_none().then(|| path.into()));
        found
    }
}

fn archive<const N: usize>(files: [(&str, &[u8]); N]) -> (Arc<Archive>, ImportOptions) {
    let files = files.map(|(path, bytes)| (path.into(), bytes.into())).into();
    let (archive, mut options) = (Arc::new(Archive { files, ..Archive::default() }), ImportOptions::default());
    options.source = Some(archive.clone());
    (archive, options)
}

#[test]
fn a_model_and_the_files_that_it_names_come_from_a_source_and_never_from_the_disk() {
    let image = encode(image::RgbImage::from_pixel(4, 4, [200, 100, 50].into()), image::ImageFormat::Png);
    let model = File::textured("../pictures/caf%C3%A9.png").glb();
    let (_, mut options) = archive([("/models/a.glb", &model[..]), ("/pictures/café.png", &image)]);
    let fenced = load_model("models/./a.glb", &options).unwrap();
    assert!(fenced.warnings[0].contains("the folder that may be read"), "{:?}", fenced.warnings);
    options.root = Some("/".into());
    let import = load_model("models/./a.glb", &options).unwrap();
    assert_eq!(color_at(&picture_of(&mut Rig::new(), &import, 0.0), 0.0, 0.0), [200, 100, 50]);

    let on_disk = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/robot.glb");
    assert!(load_model(on_disk, &options).unwrap_err().to_string().contains("not found"));
    options.limits.file_bytes = 100;
    assert!(load_model("models/a.glb", &options).unwrap_err().to_string().contains("the limit is 100"));
}

#[test]
fn a_source_hears_of_all_missing_files_in_one_try() {
    let mut file = File::textured("a.png");
    file.json["buffers"] =
        serde_json::json!([{ "uri": "a.bin", "byteLength": 1 }, { "uri": "b.bin", "byteLength": 1 }]);
    let (archive, options) = archive([("/a.gltf", file.json.to_string().as_bytes())]);
    assert!(load_model("a.gltf", &options).unwrap_err().to_string().contains("\"a.bin\" was not found"));
    assert_eq!(*archive.missed.lock().unwrap(), ["/a.bin", "/a.png", "/b.bin"].map(PathBuf::from).into());
}

/// With whether they are there yet.
#[derive(Debug)]
struct Elsewhere(bool);

impl Decoders for Elsewhere {
    fn decode(&self, job: &[u32], file: &[u8]) -> Result<Vec<u8>, String> {
        if self.0 { BuiltInDecoders.decode(job, file) } else { Err("they have not come".into()) }
    }
}

#[test]
fn decoders_from_elsewhere_take_the_place_of_the_built_in_ones() {
    let mut file = textured_by("KHR_texture_basisu", &uastc(64, 7, [200, 100, 50]));
    file.json["extensionsUsed"] = file.json["extensionsRequired"].clone();
    let load = |are_there| {
        let mut options = ImportOptions::default();
        options.decoders = Some(Arc::new(Elsewhere(are_there)));
        load_gltf_bytes("a.glb", &file.glb(), &options)
    };
    assert_near(color_at(&picture_of(&mut Rig::new(), &load(true).unwrap(), 0.0), 0.0, 0.0), [200, 100, 50], 2);
    assert_eq!(load(false).unwrap_err().to_string(), "a.glb: it uses KHR_texture_basisu, and they have not come");
}

#[test]
fn a_shader_that_is_checked_elsewhere_has_the_same_inputs_and_mistakes() {
    let source = "struct Params { count: i32, glow: vec3f, größe: vec2u } var map: texture_2d<f32>; var map_sampler: sampler;
        fn surface(s: ptr<function, Surface>) { s.emissive = params.glow * textureSample(map, map_sampler, s.uv).rgb; }";
    let picture = |shader: Arc<Shader>| {
        let (mut instance, mut rig) = (ShaderInstance::new(&shader), Rig::new());
        instance.set_numbers("glow", &[0.0, 1.0, 0.0]).unwrap();
        let inputs: Vec<_> = instance.params().map(|(name, kind, _)| format!("{name}: {kind}")).collect();
        rig.show(&square(2.0), unlit(BLACK).with_shader(instance), at(0.0, 0.0));
        (inputs, rig.middle())
    };
    let elsewhere = picture(Shader::with_decoders("a", source, &Elsewhere(true)).unwrap());
    assert_eq!(elsewhere, (["count: i32", "glow: vec3f", "größe: vec2u"].map(String::from).into(), GREEN));

    let broken = source.replace("params.glow", "nothing");
    let mistake = Shader::with_decoders("a", &broken, &Elsewhere(true)).unwrap_err().to_string();
    assert_eq!(mistake, Shader::new("a", &broken).unwrap_err().to_string());
    assert!(Shader::with_decoders("a", source, &Elsewhere(false)).unwrap_err().to_string().contains("have not come"));
}

#[test]
fn the_async_forms_give_what_the_blocking_ones_do() {
    pollster::block_on(async {
        let mut rig = Rig::on(Renderer::new_async(&options(|_| {})).await.unwrap());
        let proxy = rig.show(&square(2.0), unlit(RED), at(0.0, 0.0));
        rig.renderer.end_frame_async().await.unwrap();
        rig.renderer.flush_async().await.unwrap();
        assert_eq!(rig.renderer.stats().static_meshes, 1);
        assert_eq!(color_at(&rig.renderer.read_pixels_async(&rig.view).await.unwrap(), 0.0, 0.0), RED);
        let pick = rig.renderer.writer().pick(&rig.view, (32, 32), true).unwrap();
        assert_eq!(rig.renderer.wait_for_async(pick).await.unwrap().unwrap().proxy, proxy);
        let refusal = Renderer::new_async(&options(|options| options.backend = Backend::WebGpu)).await.unwrap_err();
        assert!(refusal.to_string().contains("no graphics adapter (backend: WebGpu)"));
    });
}
