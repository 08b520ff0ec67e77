//! The schema of reads of cameras and lidars.

use std::sync::Arc;

use super::codec::{Encoder, Stored};
use crate::{
    capture::{error::Result, input::Input},
    command::*,
};

structs! {
    Distortion { 1 radial, 2 tangential }
    Sensor { 1 position, 2 rotation, 3 projection, 4 distortion = None, 5 partition = 0 }
    Outputs {
        1 color = false, 2 depth = false, 3 id = false, 4 class_id = false, 5 normal = false, 6 flow = false, 7 boxes = false,
    }
    SensorRead { 1 sensors, 2 outputs, 3 lidar = None }
}

unshared!(Arc<SensorRead>);

/// It is stored as what it was made from.
impl Stored for Arc<Lidar> {
    fn put(&self, out: &mut Encoder) {
        self.directions.put(out);
        self.range.put(out);
        self.resolution.put(out);
    }

    fn get(input: &mut Input) -> Result<Self> {
        Ok(Lidar::new(input.get()?, input.get()?, input.get()?)?)
    }
}
