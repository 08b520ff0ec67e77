//! A model's parts, and all the rest, in a scene of objects.

use std::{io::Cursor, sync::Arc};

use proscenium::{
    asset::*,
    capture::Replay,
    command::{Cut, CutShape, Edges, Grid, Image, Instance},
    embed::{Legend, ObjectError, ObjectId, PartId, Scene, Tools},
    glam::{DAffine3, DVec3, Vec3, Vec4},
};

use super::{bytes_of, hit_at};
use crate::{
    captures::{Disk, play},
    support::*,
};

const SITE: DVec3 = DVec3::new(512_345.678, 5_412_345.678, 250.0);

/// White cubes of one mesh and material: Body at (-2, 0), with Arm at (0, 0) below it, and Lid at (2, 0).
fn assembly() -> Model {
    let nodes = [("Body", None, -2.0), ("Arm", Some(0), 2.0), ("Lid", None, 2.0)];
    let part = PartKind::Mesh(MeshPart::new(cube(), [unlit(WHITE).into()]));
    let skeleton = Skeleton::new(nodes.map(|(name, parent, x)| Node::new(name, parent, at(x, 0.0))).into()).unwrap();
    Model::new(skeleton, (0..3).map(|node| Part::new(node, part.clone())).collect())
}

struct Site {
    rig: Rig,
    scene: Scene,
    model: ObjectId,
    parts: Vec<PartId>,
}

impl Site {
    fn new() -> Self {
        let mut rig = Rig::new();
        let mut scene = Scene::new(rig.writer());
        (rig.view.scene, rig.view.origin) = (scene.id(), SITE);
        let model = scene.add_model(&assembly(), Transform::IDENTITY);
        scene.set_origin(model, SITE).unwrap();
        Self { parts: scene.parts(model).unwrap().collect(), rig, scene, model }
    }

    fn placed(&mut self, add: impl FnOnce(&mut Scene) -> ObjectId) -> ObjectId {
        let object = add(&mut self.scene);
        self.scene.set_origin(object, SITE).unwrap();
        object
    }

    fn picture(&mut self) -> Image {
        self.scene.update(self.rig.writer(), 0.0).unwrap();
        self.rig.picture()
    }

    fn row(&mut self, y: f32) -> [[u8; 3]; 3] {
        let picture = self.picture();
        [-2.0, 0.0, 2.0].map(|x| color_at(&picture, x, y))
    }
}

#[test]
fn a_hit_names_its_node() {
    let mut site = Site::new();
    site.picture();
    for (x, name) in [(-2.0, "Body"), (0.0, "Arm"), (2.0, "Lid")] {
        let part = site.scene.part_of(hit_at(&mut site.rig, x, 0.0).unwrap().proxy).unwrap();
        assert_eq!((site.scene.part_name(part), part.object()), (Ok(name), site.model));
        assert_eq!(part, site.scene.joint(site.model, name).unwrap().into());
    }
    site.scene.remove(site.model).unwrap();
    assert_eq!(site.scene.edit_style(site.parts[0], |_| {}), Err(ObjectError::Gone));
}

#[test]
fn a_style_passes_down_its_branch_and_leaves_other_copies_alone() {
    let mut site = Site::new();
    site.placed(|scene| scene.add_model(&assembly(), at(0.0, 2.0)));
    let [body, arm, lid] = site.parts[..] else { panic!() };
    site.scene.edit_style(body, |style| style.tint = Vec4::new(1.0, 1.0, 0.0, 1.0)).unwrap();
    site.scene.edit_style(arm, |style| style.tint = Vec4::new(0.0, 1.0, 1.0, 1.0)).unwrap();
    site.scene.edit_style(lid, |style| style.material = Some(unlit(BLUE).into())).unwrap();
    assert_eq!((site.row(0.0), site.row(2.0)), ([[255, 255, 0], GREEN, BLUE], [WHITE; 3]));

    site.scene.edit_style(body, |style| style.is_hidden = true).unwrap();
    site.scene.edit_style(lid, |style| style.ghost = Some(0.25)).unwrap();
    assert_near(site.row(0.0)[2], [0, 0, encoded(0.25)], 1);
    assert_eq!((&site.row(0.0)[..2], hit_at(&mut site.rig, 0.0, 0.0)), (&[BLACK; 2][..], None));

    site.parts.iter().for_each(|&part| site.scene.set_style(part, Default::default()).unwrap());
    assert_eq!(site.row(0.0), [WHITE; 3]);
}

#[test]
fn styling_three_thousand_parts_copies_no_mesh() {
    let (mut rig, part) = (Rig::noop(), MeshPart::new(Mesh::new(shapes::sphere(0.1, 64)).unwrap(), [Arc::default()]));
    let nodes = (0..3000).map(|index| Node::new("", None, at(index as f32 / 1000.0, 0.0))).collect();
    let parts = (0..3000).map(|node| Part::new(node, PartKind::Mesh(part.clone()))).collect();
    let mut scene = Scene::new(rig.writer());
    let model = scene.add_model(&Model::new(Skeleton::new(nodes).unwrap(), parts), Transform::IDENTITY);
    rig.view.scene = scene.id();
    scene.update(rig.writer(), 0.0).unwrap();
    rig.frame();
    for (index, part) in scene.parts(model).unwrap().enumerate() {
        scene
            .edit_style(part, |style| {
                (style.tint.x, style.ghost) = (index as f32 / 3e3, (index % 2 == 0).then_some(0.3))
            })
            .unwrap();
    }
    scene.update(rig.writer(), 0.0).unwrap();
    let stats = rig.frame();
    assert!(stats.upload_bytes < 3000 * 200 && stats.draws < 10, "{stats:?}");
}

#[test]
fn parts_move_by_steps_of_the_world_and_explode_from_the_middle() {
    let mut site = Site::new();
    site.picture();
    let (pivot, _) = site.scene.pivot(site.parts[0]).unwrap();
    assert!(pivot.distance(SITE - DVec3::X) < 1e-6);
    site.scene.move_part(site.parts[0], DAffine3::from_translation(DVec3::Y * 2.0)).unwrap();
    assert_eq!((site.row(2.0), site.row(0.0)), ([WHITE, WHITE, BLACK], [BLACK, BLACK, WHITE]));
    site.scene.move_part(site.model, DAffine3::from_translation(DVec3::NEG_Y)).unwrap();

    site.scene.explode(site.model, 0.5).unwrap();
    let picture = site.picture();
    assert_eq!(
        [(-3.0, 1.5), (0.0, 1.8), (3.0, -1.5), (-2.2, 1.0)].map(|(x, y)| color_at(&picture, x, y)),
        [WHITE, WHITE, WHITE, BLACK]
    );
    site.scene.explode(site.model, 0.0).unwrap();
    assert_eq!(site.row(1.0), [WHITE, WHITE, BLACK]);
}

#[test]
fn a_cut_chooses_parts_by_their_groups() {
    let (mut site, mut cut) = (Site::new(), Cut::plane(SITE, Vec3::Y));
    cut.groups = 1;
    site.rig.view.cuts = vec![cut];
    site.scene.edit_style(site.parts[1], |style| style.cut_groups = Some(2)).unwrap();
    assert_eq!((site.row(0.3), site.row(-0.3)), ([BLACK, WHITE, BLACK], [WHITE; 3]));
}

#[test]
fn an_object_takes_a_field_on_its_vertices_or_its_instances() {
    let (mut site, mut scale) = (Site::new(), ColorScale::new(ColorMap::Viridis, [0.0, 2.0]));
    let row = site.placed(|scene| {
        scene.add_instances(&cube(), unlit(RED), [-2.0, 0.0, 2.0].map(|x| Instance::new(at(x, 2.0))).into())
    });
    let on_vertices = |values: [f32; 3]| values.map(|value| [value; 24]).concat();
    for (values, range) in
        [([0.0, 1.0, 2.0], [0.0, 2.0]), ([2.0, f32::NAN, 1.0], [0.0, 2.0]), ([2.0, 0.0, 1.0], [1.0, 5.0])]
    {
        scale.range = range;
        for (object, given, y) in [(site.model, on_vertices(values), 0.0), (row, values.into(), 2.0)] {
            site.scene.set_field(object, &given).unwrap();
            site.scene.color_by(object, Some(&scale)).unwrap();
            site.row(y)
                .into_iter()
                .zip(values)
                .for_each(|(found, value)| assert_near(found, bytes_of(scale.color_of(value)), 2));
        }
    }
    [site.model, row].into_iter().for_each(|object| site.scene.color_by(object, None).unwrap());
    assert_eq!((site.row(0.0), site.row(2.0)), ([WHITE; 3], [RED; 3]));
    assert_eq!(
        site.scene.set_field(row, &[0.0; 2]),
        Err(ObjectError::FieldLength { given: 2, vertices: 24, instances: 3 })
    );
}

#[test]
fn a_capture_keeps_all_of_it_from_whichever_frame_it_starts() {
    const STEPS: usize = 4;
    for first in [0, 2, STEPS - 1] {
        let (mut site, disk, font) = (Site::new(), Disk::new(), Font::default());
        let (scale, mut tools) = (ColorScale::new(ColorMap::Turbo, [-3.0, 3.0]), Tools::default());
        let points = |y: f32| {
            Points::new(&PointData::new((0..300).map(|i| Vec3::new(i as f32 / 50.0 - 3.0, y, 0.0)).collect())).unwrap()
        };
        let cloud = site.placed(|scene| scene.add_point_cloud(PointCloud::new(vec![points(2.0)]), Transform::IDENTITY));
        let labels = site.placed(|scene| scene.add_labels([TextLabel::new(font.shape("Ø 12"), Vec3::NEG_Y * 2.0)]));
        site.rig.view.size = (128, 128).into();
        let mut pictures = Vec::new();
        for step in 0..STEPS {
            let (Site { scene, rig, parts, model }, mut style) = (&mut site, PointStyle::default());
            if step == first {
                rig.renderer.record(disk.clone()).unwrap();
            }
            match step {
                1 => {
                    (style.size, style.field) = (DrawSize::Metres(0.3), Some(("x".into(), scale.clone())));
                    scene.set_point_style(cloud, &style).and(scene.append_points(cloud, points(3.0))).unwrap();
                    scene.edit_style(parts[0], |style| (style.ghost, style.cut_groups) = (Some(0.4), Some(2))).unwrap();
                    let mut hole = Cut::new(CutShape::Hole(Vec3::new(9.0, 0.4, 9.0)), SITE);
                    hole.groups = 1;
                    rig.view.cuts = vec![hole];
                }
                2 => {
                    scene.set_labels(labels, [TextLabel::new(font.shape("two\nlines"), Vec3::NEG_Y * 3.0)]).unwrap();
                    scene.set_field(*model, &(0..72).map(|i| i as f32 / 20.0).collect::<Vec<_>>()).unwrap();
                    scene.color_by(*model, Some(&scale)).unwrap();
                }
                3 => {
                    let mut grid = Grid::default();
                    (grid.position, grid.rotation) = (SITE - DVec3::Z, proscenium::embed::Orbit::Z_UP);
                    (rig.view.edges, rig.view.grid, tools.legend) =
                        (Some(Edges::default()), Some(grid), Some(Legend::new("x", &scale)));
                    tools.paint(&mut rig.view);
                }
                _ => {}
            }
            pictures.push(site.picture());
        }
        assert!(pictures.windows(2).all(|pair| pair[0] != pair[1]));
        site.rig.renderer.stop_recording().unwrap();
        let (bytes, mut renderer) = (disk.bytes(), Rig::new().renderer);
        let mut replay = Replay::new(Cursor::new(&bytes[..])).unwrap();
        assert!(play(&mut renderer, &mut replay) == pictures[first..], "from {first}");
    }
}
