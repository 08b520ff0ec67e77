//! URDF robots: a node for each link, and a node below it for each of its visuals.
//!
//! As in RViz, a mesh keeps its own materials and its own axes, and the robot's colours are sRGB.

use std::{f32::consts::FRAC_PI_2, path::PathBuf, sync::Arc};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use roxmltree::Node as Element;
use rustc_hash::FxHashMap;

use super::{
    Format,
    packages::Packages,
    reader::{Piece, Reader, linear_from_srgb, material_of, text_of},
    shapes::read as read_shapes,
    urdf_joints::{origin_of, read_tree, sort_joints},
    xml,
};
use crate::{
    asset::{
        AssetError, ColorSpace, Material, MeshData, MeshPart, Model, Node, Part, PartKind, Robot, Skeleton, Transform,
        shapes,
    },
    import::{Fault, ImportOptions, Result, gltf, limits, progress::Progress},
};

const SEGMENTS: u32 = 48;

/// A mesh of a file, and its place there. It has no materials if the file gives it none.
type Shape = (MeshPart, Transform);

struct Visuals<'a, 'b> {
    reader: &'a mut Reader<'b>,
    packages: &'a Packages<'a>,
    files: FxHashMap<PathBuf, Vec<Shape>>,
    materials: FxHashMap<String, Arc<Material>>,
}

/// `plain` is for what has no material.
pub fn read(reader: &mut Reader<'_>, bytes: &[u8], packages: &Packages<'_>, plain: &Arc<Material>) -> Result<Model> {
    xml::with_root(&text_of(bytes), "robot", |robot| {
        if robot.descendants().any(is_xacro) {
            return Err(Fault::Unsupported(
                "it is a xacro template: run `xacro` on it, and open the URDF file that it prints".into(),
            ));
        }
        let (mut nodes, joints) = read_tree(reader, robot)?;
        let (free, mimics) = sort_joints(reader, &mut nodes, &joints)?;
        let mut visuals = Visuals { reader, packages, files: FxHashMap::default(), materials: FxHashMap::default() };
        // A material may be defined inside any visual, and named in others.
        let in_links = xml::children(robot, "link")
            .flat_map(|link| link.descendants())
            .filter(|node| node.has_tag_name("material"));
        xml::children(robot, "material")
            .chain(in_links)
            .try_for_each(|material| visuals.material(material).map(drop))?;

        let has_visuals = xml::children(robot, "link").any(|link| xml::find(link, &["visual"]).is_some());
        let mut parts = Vec::new();
        for (index, link) in xml::children(robot, "link").enumerate() {
            for visual in xml::children(link, if has_visuals { "visual" } else { "collision" }) {
                let material =
                    xml::find(visual, &["material"]).map(|material| visuals.material(material)).transpose()?.flatten();
                let (shapes, scale) = visuals.geometry(visual)?;
                let holder = nodes.len();
                nodes.push(Node::new("", Some(index), origin_of(visual)?.with_scale(scale)));
                for (mut part, place) in shapes {
                    if part.materials.is_empty() {
                        part.materials = [material.as_ref().unwrap_or(plain).clone()].into();
                    }
                    nodes.extend((place != Transform::IDENTITY).then(|| Node::new("", Some(holder), place)));
                    parts.push(Part::new(
                        if place == Transform::IDENTITY { holder } else { nodes.len() - 1 },
                        PartKind::Mesh(part),
                    ));
                }
                limits::check(
                    "nodes or more",
                    (nodes.len() + parts.len()) as u64,
                    visuals.reader.options.limits.nodes,
                )?;
            }
        }
        let names: Vec<_> = nodes.iter().map(|node| node.name.clone()).collect();
        let skeleton = Skeleton::new(nodes).map_err(|error| match error {
            AssetError::NodeCycle(link) => {
                Fault::at(format_args!("the link {:?}", names[link]), "its joints form a circle")
            }
            other => Fault::at("the links", other),
        })?;
        limits::check_depth(&skeleton, &reader.options.limits)?;
        let robot = Robot::new(&skeleton, free, mimics).map_err(|error| Fault::at("the joints", error))?;
        Ok(Model { up: Vec3::Z, robot: Some(robot), ..Model::new(skeleton, parts) })
    })
}

/// Many a finished URDF file still declares xacro's namespace, or has its elements inside a simulator's.
fn is_xacro(element: Element<'_, '_>) -> bool {
    let name = element.tag_name();
    let is_macro = (name.namespace().is_some() && name.namespace() == element.lookup_namespace_uri(Some("xacro")))
        || name.name().starts_with("xacro.");
    is_macro && element.parent().is_some_and(|parent| parent.has_tag_name("robot") || parent.has_tag_name("link"))
}

fn shape_of(piece: Piece) -> Shape {
    let materials = Vec::from_iter(piece.material);
    (MeshPart { name: piece.name.into(), ..MeshPart::new(piece.mesh, materials) }, Transform::IDENTITY)
}

impl Visuals<'_, '_> {
    /// The one that it defines, or else the first of its name.
    fn material(&mut self, element: Element<'_, '_>) -> Result<Option<Arc<Material>>> {
        let (name, color) = (element.attribute("name").unwrap_or_default(), xml::find(element, &["color"]));
        let file = xml::find(element, &["texture"]).and_then(|texture| texture.attribute("filename"));
        if color.is_none() && file.is_none() {
            return Ok(self.materials.get(name).cloned());
        }
        let rgba = Vec4::from(xml::floats_or(color, "rgba", [1.0; 4])?).saturate();
        let mut material = Material { name: name.into(), ..material_of(linear_from_srgb(rgba.truncate())) };
        match file.map(|file| self.packages.locate(file)) {
            Some(Ok((path, files))) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                material.base_color_texture = self.reader.texture(&files, &name, ColorSpace::Srgb)?.map(Into::into);
            }
            Some(Err(why)) => self.reader.warn(format_args!("{why}; it is drawn without")),
            None => {}
        }
        let material = Arc::new(if rgba.w < 1.0 { material.blended(rgba.w) } else { material });
        let first = self.materials.entry(name.into()).or_insert_with(|| material.clone());
        // Visuals that repeat a material then share it, and are drawn together.
        let is_same = first.base_color == material.base_color && first.base_color_texture.is_none() && file.is_none();
        Ok(Some(if is_same { first.clone() } else { material }))
    }

    /// With their scale.
    fn geometry(&mut self, visual: Element<'_, '_>) -> Result<(Vec<Shape>, Vec3)> {
        let Some(shape) = xml::find(visual, &["geometry"]).and_then(|geometry| geometry.first_element_child()) else {
            return Ok((Vec::new(), Vec3::ONE));
        };
        let length = |name| xml::floats(shape, xml::attribute(shape, name)?).map(|[length]| length.abs());
        let data = match shape.tag_name().name() {
            "mesh" => {
                let scale = xml::floats_or(Some(shape), "scale", [1.0; 3]).map(Vec3::from);
                let scale = scale.or_else(|fault| {
                    xml::floats_or(Some(shape), "scale", [1.0]).map(|[one]| Vec3::splat(one)).map_err(|_| fault)
                })?;
                return Ok((self.mesh_file(shape)?, scale));
            }
            "box" => shapes::cuboid(Vec3::from(xml::floats(shape, xml::attribute(shape, "size")?)?).abs()),
            "sphere" => shapes::sphere(length("radius")?, SEGMENTS),
            "cylinder" => along_z(&cylinder(length("radius")?, length("length")? / 2.0)),
            "capsule" => along_z(&capsule(length("radius")?, length("length")? / 2.0)),
            other => {
                self.reader.warn(format_args!("the geometry <{other}> is not supported, and is left out"));
                return Ok((Vec::new(), Vec3::ONE));
            }
        };
        self.reader.spend(data.positions.len() as u64 * 64)?;
        Ok((self.reader.piece("", data, None)?.into_iter().map(shape_of).collect(), Vec3::ONE))
    }

    fn mesh_file(&mut self, element: Element<'_, '_>) -> Result<Vec<Shape>> {
        let uri = xml::attribute(element, "filename")?;
        let (path, files) = self.packages.locate(uri.trim()).map_err(|why| xml::fault(element, why))?;
        if let Some(known) = self.files.get(&path) {
            return Ok(known.clone());
        }
        self.reader.named.insert(path.clone());
        let options = ImportOptions { recenters: false, ..self.reader.options.clone() };
        let shapes = options.read(&path).and_then(|bytes| match Format::of(&path, &bytes)? {
            Some(format) => Ok(read_shapes(self.reader, format, &bytes, &files)?.0.into_iter().map(shape_of).collect()),
            None => {
                let import = gltf::import(&bytes, &path, &files, &options, &Progress::default())?;
                self.reader.warnings.extend(import.warnings.iter().map(|warning| format!("{uri:?}: {warning}")));
                self.reader.named.extend(import.files);
                Ok(shapes_at_rest(&import.model))
            }
        });
        let shapes = shapes.map_err(|fault| xml::fault(element, fault.in_file(&path)))?;
        if shapes.is_empty() {
            self.reader.warn(format_args!("{uri:?} has no triangles, lines or points"));
        }
        Ok(self.files.entry(path).or_insert(shapes).clone())
    }
}

fn shapes_at_rest(model: &Model) -> Vec<Shape> {
    let nodes = model.skeleton.nodes();
    let mut places = vec![Affine3A::IDENTITY; nodes.len()];
    for &node in model.skeleton.parents_first() {
        places[node] =
            nodes[node].parent.map_or(Affine3A::IDENTITY, |parent| places[parent]) * Affine3A::from(nodes[node].rest);
    }
    let shape = |part: &Part| match &part.kind {
        PartKind::Mesh(mesh) => {
            Some((MeshPart { skin: None, variants: Arc::default(), ..mesh.clone() }, places[part.node].into()))
        }
        _ => None,
    };
    model.parts().iter().filter_map(shape).collect()
}

fn along_z(profile: &[Vec2]) -> MeshData {
    shapes::lathe(profile, SEGMENTS).transformed(Transform::IDENTITY.with_rotation(Quat::from_rotation_x(FRAC_PI_2)))
}

fn cylinder(radius: f32, half: f32) -> [Vec2; 6] {
    [(0.0, -half), (radius, -half), (radius, -half), (radius, half), (radius, half), (0.0, half)].map(Vec2::from)
}

fn capsule(radius: f32, half: f32) -> Vec<Vec2> {
    let steps = SEGMENTS / 4;
    let cap = (0..=steps)
        .map(|step| Vec2::from((step as f32 / steps as f32 * FRAC_PI_2).sin_cos()) * radius + Vec2::Y * half);
    cap.clone().map(|point| point.with_y(-point.y)).chain(cap.rev()).collect()
}
