//! The writer's commands on sensors.

use std::sync::Arc;

use super::{CommandError, Lidar, Outputs, Reply, Request, Sensor, SensorImages, SensorRead, Subject, View, Writer};

/// Of one call. At four bytes each, one output then takes 1 GiB.
const MAX_SAMPLES: u64 = 1 << 28;

impl Writer {
    /// Asks what these cameras see in this frame. They share the frame's submission and one read-back, and are drawn many to
    /// a render pass unless the view needs passes for each, as shadows and post effects do.
    ///
    /// The view gives the scene, the size and the look. Each sensor takes the place of its camera, origin and partition. It
    /// is drawn without its outline, accumulation and frozen culling, and its exposure adapts at once. With any
    /// output but the colour, meshes are drawn in full detail.
    ///
    /// ```
    /// use proscenium::{asset::*, command::*, glam::*, render::Renderer};
    ///
    /// let mut renderer = Renderer::new(&Default::default())?;
    /// let writer = renderer.writer();
    /// let (scene, mesh) = (writer.create_scene(), writer.add_mesh(&Mesh::new(shapes::cuboid(Vec3::ONE))?));
    /// let primitive = Primitive::new(mesh, &[writer.add_material(Material::default())]);
    /// let cube = writer.add(scene, &primitive, Transform::IDENTITY)?;
    /// writer.set_segmentation(cube, Segmentation { id: 7, class_id: 1 })?;
    ///
    /// let mut outputs = Outputs::default();
    /// (outputs.depth, outputs.id) = (true, true);
    /// let cameras = [2.5, 4.5].map(|z| Sensor::new(DVec3::Z * z, Quat::IDENTITY));
    /// let request = writer.read_cameras(&View::new(scene, (1, 1), Transform::IDENTITY), &cameras, outputs)?;
    /// let images = renderer.wait_for(request)?;
    /// assert_eq!((images.depth[1].round(), images.id[1]), (4.0, 7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read_cameras(
        &mut self,
        view: &View,
        sensors: &[Sensor],
        outputs: Outputs,
    ) -> Result<Request<SensorImages>, CommandError> {
        self.read_sensors(view, SensorRead { sensors: sensors.into(), outputs, lidar: None })
    }

    /// Asks what a lidar measures in this frame, from each of these places. Each has one value for each ray, and its depths
    /// are ranges. It has no colour, flow or boxes. Of the view, only the scene, the layers and the time count.
    pub fn scan(
        &mut self,
        view: &View,
        lidar: &Arc<Lidar>,
        sensors: &[Sensor],
        outputs: Outputs,
    ) -> Result<Request<SensorImages>, CommandError> {
        if outputs.color || outputs.flow || outputs.boxes {
            return Err(CommandError::BadSensor("a lidar has no colour, flow or boxes"));
        }
        let view = View { size: lidar.picture_size(), ..view.clone() };
        self.read_sensors(&view, SensorRead { sensors: sensors.into(), outputs, lidar: Some(lidar.clone()) })
    }

    fn read_sensors(&mut self, view: &View, read: SensorRead) -> Result<Request<SensorImages>, CommandError> {
        if view.size.as_u64vec2().element_product().saturating_mul(read.sensors.len() as u64) > MAX_SAMPLES {
            return Err(CommandError::BadSensor("one call measures at most 268,435,456 pixels or rays"));
        }
        read.sensors.iter().try_for_each(Sensor::check)?;
        let mut view = View { outline: None, accumulation: None, culled_from: None, ..view.clone() };
        view.occlusion_culling = false;
        if (Outputs { color: false, ..read.outputs }) != Outputs::default() {
            view.lod_scale = f32::INFINITY;
        }
        view.auto_exposure.iter_mut().for_each(|exposure| exposure.adaptation_time = 0.0);
        self.read(&view, Subject::Sensors(read.into()), Reply::Sensors)
    }
}
